import time


def side_by_side(*contenders, rounds=5, rest=0):
    """The best time of each, in seconds. They take turns, so a slow spell hits them alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for n, contender in enumerate(contenders):
            time.sleep(rest)  # lets the threads that BLAS left spinning go to sleep
            started = time.perf_counter()
            contender()
            best[n] = min(best[n], time.perf_counter() - started)
    return best
