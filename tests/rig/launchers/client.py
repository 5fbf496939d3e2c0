"""The `bitbake` command.

It adds no signal handling, so that cancelling is as awkward as in a real build: one SIGINT waits
for the running tasks, a second one kills them, and SIGTERM leaves the server building for 30 s.
"""

import sys

import bb
import bb.cookerdata
import bb.main


def main():
    try:
        arguments = bb.main.BitBakeConfigParameters(sys.argv)
        return bb.main.bitbake_main(arguments, bb.cookerdata.CookerConfiguration())
    except bb.main.BBMainException as error:
        return str(error)
    except bb.BBHandledException:
        return 1
