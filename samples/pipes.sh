#!/bin/sh
# Between two ffmpeg commands, holding back half a second. Usage: sh pipes.sh IN OUT
ffmpeg -v error -i "$1" -c copy -f matroska - |
    vidsal crop - -o - --format matroska --aspect 9:16 --chain fast --lookahead 0.5 |
    ffmpeg -v error -i - -c copy "$2"
