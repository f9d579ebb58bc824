"""HLS and DASH. Both get the same fragmented MP4 segments, and differ only in the lists that name them."""
