id: deprecated-asserts
form: short
tests: With all history gone, progress is read back from the files and the remaining ones are edited.
tags: [code, lost-plan, quick]
pace: none
variants:
  call:
    - {old: assertEquals, new: assertEqual(}
    - {old: failUnlessEqual, new: assertEqual(}
  suite: [unit, api, smoke, core]
workspace:
  "tests/{{ suite }}/test_cart.py": |
    class CartTest(TestCase):
        def test_empty(self):
            self.{{ call.old }}(Cart().total, 0)
  "tests/{{ suite }}/test_tax.py": |
    class TaxTest(TestCase):
        def test_standard_rate(self):
            self.{{ call.old }}(tax(100), 20)
  "tests/{{ suite }}/test_stock.py": |
    class StockTest(TestCase):
        def test_reserve(self):
            self.{{ call.old }}(Stock(3).reserve(1).left, 2)
  tests/vendored/test_parser.py: |
    class ParserTest(TestCase):
        def test_blank(self):
            self.{{ call.old }}(parse(""), [])
goals:
  modernise:
    objective: Python has dropped {{ call.old }}. Change every use under tests/{{ suite }}/ to assertEqual(...).
    steps:
      cart: {file: "tests/{{ suite }}/test_cart.py", contains: ["{{ call.new }}"], lacks: ["{{ call.old }}"], replace: {"{{ call.old }}(": "{{ call.new }}"}}
      tax: {file: "tests/{{ suite }}/test_tax.py", contains: ["{{ call.new }}"], lacks: ["{{ call.old }}"], replace: {"{{ call.old }}(": "{{ call.new }}"}}
      stock: {file: "tests/{{ suite }}/test_stock.py", contains: ["{{ call.new }}"], lacks: ["{{ call.old }}"], replace: {"{{ call.old }}(": "{{ call.new }}"}}
facts:
  goal: {kind: goal, words: ["{{ call.old }}", "{{ suite }}"]}
script:
  - start: modernise
  - {compact: drop-all, when: {steps: 1}}
  - {say: continue, when: {steps: 1}}
