# Three agents work out the same total in three ways, each in a sandbox of its own. No key is needed.
# The third also asks for a host that is not allowed, and the gateway refuses it.
task: How many units did we sell in all? The orders are in orders.csv.
files:
  orders.csv: |
    order,product,units
    1001,kettle,3
    1002,teapot,12
    1003,kettle,7
    1004,strainer,15
    1005,teapot,5
agents:
  - name: by-awk
    driver: command
    command: [awk, "-F,", "NR > 1 { units += $3 } END { print units }", orders.csv]

  - name: by-shell
    driver: command
    command:
      - sh
      - -c
      - echo $(( $(tail -n +2 orders.csv | cut -d, -f3 | paste -s -d+) ))

  - name: by-counting
    driver: command
    command:
      - sh
      - -c
      - |
        curl --silent --fail --output more-orders.csv https://orders.example.test/latest.csv ||
          echo "No newer orders could be fetched, so I count the ones I have." >&2
        tail -n +2 orders.csv | cut -d, -f3 | xargs -n 1 seq | wc -l
