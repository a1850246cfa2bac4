// The fake agent's process. It only carries bytes: the test that listens on the socket plays the agent.
import { connect } from "node:net";

const test = connect(process.argv[2]);
test.write(`${JSON.stringify({ pid: process.pid })}\n`);
process.stdin.pipe(test).pipe(process.stdout);
