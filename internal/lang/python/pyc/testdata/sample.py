import os.path
import json as codec
from collections import OrderedDict as Table

greeting = "hello " + os.getenv("NAME", "world")


def shout(text, times=2):
    global last
    last = text[::-1]
    return text.upper() * times


class Greeter(Table):
    def greet(self, loud):
        with open("greeting.txt", mode="w") as file:
            file.write(shout(greeting) if loud else greeting)


for number in b"\x00\xff":
    codec.dumps({"number": number ^ 7, "big": 4294967296}, indent=1)

if __name__ == "__main__":
    Greeter().greet(True)
