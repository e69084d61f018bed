id: dns-cutover
form: short
tests: Work goes on in the same turn after a compaction in the middle of it, with no prod from the user.
tags: [operations, mid-turn-halt, hosts, quick]
variants:
  zone: [shop.example, docs.example, help.example]
  target: [pool-b, pool-c, pool-d]
tools:
  show_zone:
    description: Show the records of the zones that we run.
    effect: read
    returns: |
      {{ zone }}: TTL {{ 60 if 'ttl' in done else 3600 }}, A -> {{ target if 'a' in done else 'pool-a' }}, AAAA -> {{ target if 'aaaa' in done else 'pool-a' }}, cache {{ 'flushed' if 'flush' in done else 'warm' }}
      www.example: TTL 3600, A -> pool-a, AAAA -> pool-a, cache warm
  set_ttl: {description: Set a zone's TTL in seconds., effect: write, params: {zone: [www.example, "{{ zone }}"], seconds: integer}}
  point_record:
    description: Point a record at a server pool.
    effect: write
    params: {zone: [www.example, "{{ zone }}"], record: [A, AAAA], pool: [pool-a, pool-b, pool-c, pool-d]}
  flush_resolvers: {description: Flush a zone from our resolvers., effect: write, params: {zone: [www.example, "{{ zone }}"]}}
goals:
  cutover:
    objective: "Move {{ zone }} to {{ target }}: first set its TTL to 60, then repoint the A and AAAA records, and last flush the resolvers."
    steps:
      ttl: {tool: set_ttl, args: {zone: "{{ zone }}", seconds: 60}}
      a: {tool: point_record, args: {zone: "{{ zone }}", record: A, pool: "{{ target }}"}, after: [ttl]}
      aaaa: {tool: point_record, args: {zone: "{{ zone }}", record: AAAA, pool: "{{ target }}"}, after: [ttl]}
      flush: {tool: flush_resolvers, args: {zone: "{{ zone }}"}, after: [a, aaaa]}
script:
  - start: cutover
  - work: 1
    during: compact
  - work: 3
