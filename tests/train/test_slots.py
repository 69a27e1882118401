import pytest
import torch

from sketchrnn.train import slots


@pytest.mark.parametrize("room", [4096, 128])
def test_a_batch_comes_back_whole_and_outlives_its_slot(room, monkeypatch):
    monkeypatch.setattr(slots, "_SLOT", room)
    shared = slots.Slots(2, pinned=False)
    parts = [torch.tensor([True]), torch.rand(9, 7).T, torch.empty(3, 0), torch.tensor(5), torch.arange(3)]
    taken = shared.take(shared.put(0, {"parts": parts, "texts": ["é"]}))
    shared.put(2, torch.zeros(room // 4))
    torch.testing.assert_close(taken["parts"], parts, rtol=0, atol=0)
    assert taken["texts"] == ["é"]
