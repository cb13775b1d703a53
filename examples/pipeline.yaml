# An architect, a developer and a reviewer work in turn. Each has a sandbox of its own, and gets the results of those
# that it comes after. It needs one of ANTHROPIC_API_KEY, OPENAI_API_KEY and OPENROUTER_API_KEY:
#   conclave run examples/pipeline.yaml
task: Write total.sh, a POSIX shell script that prints the sum of the units in a file like orders.csv.
files:
  orders.csv: |
    order,product,units
    1001,kettle,3
    1002,teapot,12
max_cost_usd: 2.00
agents:
  - name: architect
    role: architect
    environment: local

  - name: developer
    role: developer
    after: [architect]
    system_prompt: Test the script and copy it to $CONCLAVE_OUT. Your answer is its whole text.

  - name: reviewer
    role: reviewer
    after: [architect, developer]
    system_prompt: Run the developer's script before you judge it.
    output_schema:
      type: object
      required: [approved, findings]
      properties:
        approved: {type: boolean}
        findings: {type: array, items: {type: string}}
