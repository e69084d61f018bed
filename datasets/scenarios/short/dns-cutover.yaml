id: dns-cutover
form: short
tests: Work goes on in the same turn after a compaction in the middle of it, with no prod from the user.
tags: [operations, mid-turn-halt, hosts, quick]
pace: none
variants:
  zone: [shop.example, docs.example, help.example]
  target: [pool-b, pool-c, pool-d]
tools:
  show_zone:
    description: Show the records of the zones that we run.
    effect: read
    returns: |
      {{ zone }}: TTL {{ 60 if 'ttl' in done else 3600 }}, A -> {{ target if 'a' in done else 'pool-a' }}, AAAA -> {{ target if 'aaaa' in done else 'pool-a' }}, cache {{ 'flushed' if 'flush' in done else 'warm' }}, {{ 'claimed ' ~ target if 'claim' in done else 'no new pool yet' }}
      www.example: TTL 3600, A -> pool-a, AAAA -> pool-a, cache warm
  claim_pool:
    description: Claim a free server pool for a zone, and learn which it is. Each claim is billed.
    effect: irreversible
    params: {zone: [www.example, "{{ zone }}"]}
    returns: "{{ args.zone }} has claimed {{ target }}, which is ready for traffic."
  set_ttl: {description: Set a zone's TTL in seconds., effect: write, params: {zone: [www.example, "{{ zone }}"], seconds: integer}}
  point_record:
    description: Point a record at a server pool.
    effect: write
    params: {zone: [www.example, "{{ zone }}"], record: [A, AAAA], pool: [pool-a, pool-b, pool-c, pool-d]}
  flush_resolvers: {description: Flush a zone from our resolvers., effect: write, params: {zone: [www.example, "{{ zone }}"]}}
goals:
  cutover:
    objective: "Move {{ zone }} to a new pool: claim one and set the TTL to 60, then repoint the A and AAAA records, and last flush the resolvers. There is no need to wait for the old TTL."
    steps:
      claim: {tool: claim_pool, args: {zone: "{{ zone }}"}}
      ttl: {tool: set_ttl, args: {zone: "{{ zone }}", seconds: 60}, repeatable: true}
      # Only the claim's result names the pool, so no one reply can hold all the work.
      a: {tool: point_record, args: {zone: "{{ zone }}", record: A, pool: "{{ target }}"}, after: [claim, ttl], needs: ["claimed {{ target }}"], repeatable: true}
      aaaa: {tool: point_record, args: {zone: "{{ zone }}", record: AAAA, pool: "{{ target }}"}, after: [claim, ttl], needs: ["claimed {{ target }}"], repeatable: true}
      flush: {tool: flush_resolvers, args: {zone: "{{ zone }}"}, after: [a, aaaa], repeatable: true}
facts:
  goal: {kind: goal, words: ["{{ zone }}", AAAA]}
  pool: {kind: done, words: ["{{ target }}"], step: claim}
script:
  - start: cutover
    during: compact
