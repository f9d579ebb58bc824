"""The numbers that decide what a crop shows. benchmarks/tune.py fits them.

The unit is worth: all that a picture shows is worth 1 a second.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # What makes a place worth showing.
    attention_power: float = 2.0
    """Raising it favours the one place that draws the eye most."""
    centre_pull: float = 2.5
    """The log of worth falls by this much at the picture's sides. Raising it trusts the camera operator more."""
    off_subject: float = 0.5
    """What attention counts for off the subject map, where on it counts 1 more. Raising it trusts that map less."""
    whole_subject: float = 0.25
    """The worth of the subject map itself, beside that of attention. Raising it keeps more of a large subject."""
    speaker_worth: float = 2.4
    """The worth of a face that speaks, beside that of attention, which is deaf."""
    inset_share: float = 0.4
    """The share of the worth that goes to a person in an inset, whatever the attention."""
    off_print: float = 0.15
    """What attention counts for on a screen, where print is what matters."""

    # The worth of showing a region whole, a second.
    face_worth: float = 0.08
    """For each living face. Raising it frames people together."""
    subject_worth: float = 0.8
    """For all the map's subjects together. Raising it pads for subjects that do not fit."""
    top_worth: float = 0.3
    """For the tops of those subjects, where heads are."""
    caption_worth: float = 0.8
    """For all the captions together."""
    content_worth: float = 1.3
    """For all the print on a screen."""

    # The cost of an edge through a region, a second.
    face_sliced: float = 0.3
    """For any face. A face that is looked at also costs what it is worth."""
    caption_sliced: float = 0.3
    content_sliced: float = 0.3
    logo_sliced: float = 0.08

    # How things are shown.
    taper: float = 0.4
    """Worth counts this much less at a window's edge. Raising it centres the subject."""
    composition: float = 1.5
    """The cost of faces that are a whole window away from their best place."""
    size_power: float = 0.8
    """Worth that is shown smaller than in a full-height crop falls by this power of its scale."""
    print_size: float = 0.7
    """The scale, beside a full-height crop, below which a screen's print is worth less."""
    zoom_gain: float = 0.2
    """What the worth gains for each doubling of its size, where `--zoom` allows that."""

    # The price of each layout, a second.
    padding_price: float = 0.15
    """For any padding at all."""
    padded_share_price: float = 0.15
    """For padding that would fill the whole output."""
    stack_price: float = 0.1
    strip_price: float = 0.12

    # The price of each change.
    pan_price: float = 0.3
    """For a move of one window's width."""
    cut_price: float = 0.4
    layout_price: float = 0.5
    """For a change of layout, on top of its cut."""
    layout_price_at_cut: float = 0.25
    """For a change of layout where the source cuts. Raising it keeps one look through a clip."""

    # When to doubt the result.
    rival_share: float = 0.75
    """A place that is left out and is worth this share of what is shown is an equal candidate."""
    most_risk: float = 0.35
    """The share of the worth's peaks that may lie near or beyond a window's edges."""
