# Your own drawings: dataset.path=FILE_OR_FOLDER
name: custom
