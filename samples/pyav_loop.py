"""A saliency crop between two of PyAV's own filter graphs. Usage: python pyav_loop.py IN OUT"""

import sys

import av

import vidsal_av as vidsal


def real_graph(width, height, stream, name, arguments):
    graph = av.filter.Graph()
    source = graph.add_buffer(width=width, height=height, format="yuv420p", time_base=stream.time_base)
    graph.link_nodes(source, graph.add(name, arguments), graph.add("buffersink")).configure()
    return graph


def through(graph, frames):
    """The usual loop. It is the same for PyAV's graphs and for ours."""
    for frame in frames:
        graph.push(frame)
        yield from pulled(graph)
    graph.push(None)
    yield from pulled(graph)


def pulled(graph):
    while True:
        try:
            yield graph.pull()
        except av.BlockingIOError, av.EOFError:
            return


with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as output:
    video = source.streams.video[0]
    encoder = output.add_stream("libx264", video.guessed_rate, width=256, height=256, time_base=video.time_base)
    width, height = video.codec_context.width, video.codec_context.height
    frames = through(real_graph(width, height, video, "hflip", None), source.decode(video))
    frames = through(vidsal.Graph(vidsal.Crop(size="256x256")), frames)
    for frame in through(real_graph(256, 256, video, "vignette", None), frames):
        output.mux(encoder.encode(frame))
    output.mux(encoder.encode())
