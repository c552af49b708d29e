"""Train a detector."""

import torch

from mmrotate_pairseg.plugin.engine.launch import build_parser, build_runner, load_config

if __name__ == "__main__":
    parser = build_parser(__doc__)
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument("--amp", action="store_true", help="train in mixed precision")
    args = parser.parse_args()
    config = load_config(args)
    if args.resume:
        config.resume = True
    if args.amp:
        on_gpu = torch.cuda.is_available()
        config.optim_wrapper.type = "AmpOptimWrapper" if on_gpu else "BFloat16OptimWrapper"
    build_runner(config).train()
