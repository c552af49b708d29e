"""Installing and checking the training stack: torch and OpenMMLab."""
