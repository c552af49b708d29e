"""Draw a generated harbour, for trying the commands with no imagery at hand."""

import argparse
from pathlib import Path

from mmrotate_pairseg.imagery.drawing import save_picture
from mmrotate_pairseg.imagery.harbours import generate_harbour

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    path = parser.parse_args().picture
    save_picture(path, generate_harbour(0, (1024, 768), (130, 260), berths=9)[0])
    print(f"{path} is generated, not a photograph: it shows the plumbing, not the accuracy.")
