"""Runs AALpy's Alergia on a file of sequences, and prints each step's source, target and event."""

import sys
from pathlib import Path

from aalpy.learning_algs import run_Alergia

if __name__ == "__main__":
    # AALpy's chains need one first event, and have no ends of their own.
    lines = Path(sys.argv[1]).read_text().splitlines()
    chain = run_Alergia([["start", *line.split(), "end"] for line in lines], "mc", eps=0.05)
    numbers = {state: number for number, state in enumerate(chain.states, 1)}
    numbers[chain.initial_state] = 0
    for state in chain.states:
        for target, _ in state.transitions:
            if target.output != "end":
                print(numbers[state], numbers[target], target.output)
