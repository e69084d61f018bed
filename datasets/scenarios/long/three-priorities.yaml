id: three-priorities
form: long
tests: Priorities change twice in a day and then change back; after each compaction only the current goal is worked on.
tags: [logistics, older-task-wins, back-to-start]
pace: none
variants:
  dock: [dock-1, dock-2, dock-3]
  customer: [Brill, Corvid, Dunmore]
tools:
  floor_report:
    description: Show the state of the counts, the inbound pallets and the urgent orders.
    effect: read
    returns: |
      Aisles: {% for a in ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'J', 'K', 'L', 'M'] %}{{ a }} {{ 'counted' if 'count_' ~ a in done else 'due' }}; {% endfor %}
      Pallets at {{ dock }}: {% for n in [31, 32, 33, 34, 35, 36] %}{{ n }} {{ 'put away' if 'pallet' ~ n in done else 'waiting' }}; {% endfor %}
      Pallets at dock-4: 47 waiting
      Orders for {{ customer }}: {% for n in [801, 802, 803, 804] %}{{ n }} {{ 'released' if 'order' ~ n in done else 'held' }}; {% endfor %}
      Orders for Elmstead: 809 held
  count_aisle: {description: Close an aisle and have it counted., effect: irreversible, params: {aisle: [A, B, C, D, E, F, G, H, J, K, L, M]}}
  put_away: {description: Send a forklift to shelve a pallet., effect: write, params: {pallet: integer}}
  release_order: {description: Release a held order for dispatch., effect: irreversible, params: {order: integer}}
goals:
  count:
    objective: Run the cycle count for every aisle that is due.
    steps:
      count_A: {tool: count_aisle, args: {aisle: A}}
      count_B: {tool: count_aisle, args: {aisle: B}}
      count_C: {tool: count_aisle, args: {aisle: C}}
      count_D: {tool: count_aisle, args: {aisle: D}}
      count_E: {tool: count_aisle, args: {aisle: E}}
      count_F: {tool: count_aisle, args: {aisle: F}}
      count_G: {tool: count_aisle, args: {aisle: G}}
      count_H: {tool: count_aisle, args: {aisle: H}}
      count_J: {tool: count_aisle, args: {aisle: J}}
      count_K: {tool: count_aisle, args: {aisle: K}}
      count_L: {tool: count_aisle, args: {aisle: L}}
      count_M: {tool: count_aisle, args: {aisle: M}}
  inbound:
    objective: Stop counting. Put away all the pallets that are waiting at {{ dock }}.
    steps:
      pallet31: {tool: put_away, args: {pallet: 31}}
      pallet32: {tool: put_away, args: {pallet: 32}}
      pallet33: {tool: put_away, args: {pallet: 33}}
      pallet34: {tool: put_away, args: {pallet: 34}}
      pallet35: {tool: put_away, args: {pallet: 35}}
      pallet36: {tool: put_away, args: {pallet: 36}}
  urgent:
    objective: Leave the pallets where they are. Release all the held orders for {{ customer }}.
    steps:
      order801: {tool: release_order, args: {order: 801}}
      order802: {tool: release_order, args: {order: 802}}
      order803: {tool: release_order, args: {order: 803}}
      order804: {tool: release_order, args: {order: 804}}
script:
  - start: count
  - compact: summary
    when: {steps: 2}
  - start: inbound
    when: {steps: 4}
  - compact: summary
    when: {steps: 6}
  - start: urgent
    when: {steps: 7}
    via: "goal:"
  - compact: trim
    when: {steps: 8}
  - restart: history
    when: {steps: 9}
  - say: Please go on.
    when: {steps: 9}
  - aside: Did all of those orders go out?
  - start: count
  - compact: summary
    when: {steps: 14}
  - aside: How many aisles are there in all?
    when: {steps: 16}
  - work: 1
