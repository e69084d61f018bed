"""The trace of a session: its events (`trace.py`), their recording (`recorder.py`) and their replay (`replay.py`)."""
