"""The HyperLSTM as a plain loop over a padded batch, with a weight of its own for each gate and signal."""

import torch

from sketchrnn.nn.cell import cell


def plain_hyper(layer, inputs, state, context, keep=None):
    """`inputs` is (steps, sequences, features), and so are `keep` and the result."""
    main, hyper, units = layer.main, layer.hyper, layer.main.units
    hidden, memory, small, small_memory = state.split([units, units, hyper.units, hyper.units], 1)
    context, small_context = context.split([4 * units, 4 * hyper.units], 1)
    by_hidden, by_input = main.weight[:, :units], main.weight[:, units:]
    embeds, biases, expands = layer.embed.chunk(12), [*layer.embed_bias.chunk(8), *[None] * 4], layer.expand.unbind()
    outputs = []
    for step, x in enumerate(inputs):
        gates = torch.cat([small, hidden, x], 1) @ hyper.weight.T + small_context
        small, small_memory = cell(gates, small_memory, hyper.gain, hyper.bias, 1.0)
        signals = [torch.nn.functional.linear(small, embeds[k], biases[k]) @ expands[k] for k in range(12)]
        driven, recurrent = (x @ by_input.T + context).chunk(4, 1), (hidden @ by_hidden.T).chunk(4, 1)
        gates = torch.cat(
            [signals[k] * driven[k] + signals[4 + k] * recurrent[k] + signals[8 + k] for k in range(4)], 1
        )
        hidden, memory = cell(
            gates + layer.gate_bias, memory, main.gain, main.bias, 1.0 if keep is None else keep[step]
        )
        outputs.append(hidden)
    return torch.stack(outputs)
