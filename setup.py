"""Ships configs/, tools/ and the model index in the package as .mim/, where mim looks for them."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMim(build_py):
    def run(self) -> None:
        super().run()
        target = Path(self.build_lib, "mmrotate_pairseg", ".mim")
        shutil.rmtree(target, ignore_errors=True)
        for folder in ("configs", "tools"):
            shutil.copytree(folder, target / folder, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy("model-index.yml", target)


setup(cmdclass={"build_py": BuildWithMim})
