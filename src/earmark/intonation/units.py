import numpy as np

from earmark.intonation.pitch import running_sum
from earmark.intonation.polynomial import *

TAIL = 22
DIP = 4
ONSET = 6
STRONG = 12
MINV = 12
LEVELLEN = 30
GAP = 6
BEST = 0
JUMP = 5
SM = 1


def accent(pitch, loud, settings):
    pitch = pitch.astype(float)
    loud = loud.astype(float)
    v = np.flatnonzero(~np.isnan(pitch))
    loud = loud - loud[v].max()
    pitch[loud < -TAIL] = np.nan
    v = np.flatnonzero(~np.isnan(pitch))
    runs = np.split(v, np.flatnonzero((np.diff(v) > 1) | (abs(np.diff(pitch[v])) > JUMP)) + 1)
    while (
        len(runs) > 1
        and len(runs[-1]) < 8
        and abs(pitch[runs[-1][0]] - pitch[runs[-2][-1]]) > JUMP
        and loud[runs[-1]].max() < -STRONG
    ):
        pitch[runs.pop()] = np.nan
    v = np.concatenate(runs)
    end = v[-1] + 1
    near = running_sum(np.isnan(pitch), 1) == 0
    core = np.flatnonzero(near) if near.any() else v
    son = np.interp(np.arange(end), core, loud[core])
    for a, b in zip(v[:-1], v[1:]):
        if b - a - 1 > GAP:
            son[a + 1 : b] = -60
    son[: v[0]] = -60
    if SM:
        son = running_sum(np.pad(son, SM, "edge"), SM)[SM:-SM] / (2 * SM + 1)
    ons = []
    top = -99
    low = 99
    rising = True
    on = 0
    for k in range(end - 1, -1, -1):
        s = son[k]
        if rising:
            if s > top:
                top = s
                at = k
            if s < top - DIP:
                rising = False
                low = s
                ons.append([k + 1, top])
        else:
            if s <= low:
                low = s
                if s > top - ONSET:
                    ons[-1][0] = k
            if s > low + DIP:
                rising = True
                top = s
    if rising:
        ons.append([v[0], top])
    ons.append([v[0], 0])
    for on, top in ons:
        on = max(on, end - 100)
        seg = pitch[on:end]
        if (top < -STRONG or (seg == seg).sum() < MINV) and on > v[0]:
            continue
        s = prefix_sums(seg)
        st = np.arange(max(1, len(seg) - 15) if BEST and len(seg) > BEST else 1)
        f = fit(s[:, -1:] - s[:, st], (st + len(seg) - 1) / 2)
        j = np.argmax(f.strength * f.correlation * f.voiced**0.5)
        t = TONES[f.tones(settings.threshold)[j]]
        if t != "level" or len(seg) >= LEVELLEN:
            break
    return on + st[j], end, t
