"""Score a checkpoint."""

from mmrotate_pairseg.plugin.engine.launch import (
    augment_testing,
    build_parser,
    build_runner,
    load_config,
)

if __name__ == "__main__":
    parser = build_parser(__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument(
        "--show-dir", help="draw detections, part maps and anchors into this folder"
    )
    parser.add_argument("--tta", action="store_true", help="use the config's tta_model")
    args = parser.parse_args()
    config = load_config(args)
    config.load_from = args.checkpoint
    if args.show_dir:
        config.default_hooks.visualization.test_out_dir = args.show_dir
    if args.tta:
        if "tta_model" not in config:
            parser.error(f"{args.config} has no tta_model")
        augment_testing(config)
    build_runner(config).test()
