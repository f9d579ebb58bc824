"""Maps for OpenCV's frames. Usage: python opencv_arrays.py IN"""

import sys

import cv2

import vidsal_av as vidsal


def arrays(capture):
    while (read := capture.read())[0]:
        yield read[1]


capture = cv2.VideoCapture(sys.argv[1])
chain = vidsal.Chain.load("fast", rate=capture.get(cv2.CAP_PROP_FPS), array_format="bgr24")
for frame in chain.run(arrays(capture)):
    print(f"{frame.time:.2f} s: shot {frame.shot}, the subject covers {(frame.map > 0.5).mean():.0%}")
