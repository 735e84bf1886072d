#--kind python:default
#--timeout 5000

import words


def main(args):
    return {"words": words.count(args.get("text", ""))}
