"""Run by the tests in a process of its own, since Triton reads TRITON_INTERPRET when it is imported."""

import itertools
import sys


def interpret():
    from oracle import compare_with_oracle

    from sketchrnn.nn.cell_triton import TritonCell

    for units, layer_norm, dropout in itertools.product((3, 32, 37), (True, False), (0.0, 0.3)):
        compare_with_oracle(TritonCell, [4, 1, 3], units, layer_norm, dropout)


def compile_for(capability):
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from sketchrnn.nn.cell_triton import backward_kernel, forward_kernel

    variants = [(512, 512, True, True, "fp32"), (300, 512, False, False, "bf16")]
    for kernel, (units, block, normed, dropped, low) in itertools.product((forward_kernel, backward_kernel), variants):
        fixed = {"WIDTH": units + 16, "UNITS": units, "BLOCK": block, "NORMED": normed, "DROPPED": dropped}
        fixed = {name: value for name, value in fixed.items() if name in kernel.arg_names}
        kinds = {"scale": "fp32", "keep": "*u8" if dropped else "*fp32", "product": f"*{low}", "d_later": f"*{low}"}
        kinds |= dict.fromkeys(("before", "at", "later_rows", "out"), "i32") | dict.fromkeys(fixed, "constexpr")
        source = ASTSource(kernel, {name: kinds.get(name, "*fp32") for name in kernel.arg_names}, fixed)
        assert triton.compile(source, GPUTarget("cuda", int(capability), 32)).asm["cubin"].startswith(b"\x7fELF")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
