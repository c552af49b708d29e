"""Quad's inference, written once for torch and ONNX Runtime: from pixels in memory to ships.

levels -> maps -> grouping -> merging -> chips -> refinement -> suppression
"""
