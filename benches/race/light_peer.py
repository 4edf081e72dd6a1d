"""Path-trace `scene.pickle` with one peer of light.py: light_peer.py PEER SEED

Writes `PEER.npy`, and in `seconds` the time from arrays in memory to a picture in memory. Starting the peer is not
counted.
"""

import importlib
import os
import pickle
import sys
import time
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    name, seed = sys.argv[1:]
    peer, scene = importlib.import_module(f"{name}_peer"), pickle.loads(Path("scene.pickle").read_bytes())
    peer.start()
    begun = time.monotonic()
    picture = peer.render(scene, int(seed))
    Path("seconds").write_text(str(time.monotonic() - begun))
    np.save(f"{name}.npy", picture)
    os._exit(0)  # Some peers crash or linger on the way out.
