package dev.conclave.sandbox.host;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The filter of system calls for bubblewrap, as a classic BPF program. An agent has no capability, so what is left to
 * close are the ways to gain one in a new user namespace, and the large parts of the kernel that no build needs.
 */
final class SeccompFilter {
    /**
     * The numbers of one architecture.
     *
     * @param denied add_key, request_key, keyctl, perf_event_open, bpf and userfaultfd
     */
    private record Calls(int architecture, int cloneCall, int unshare, List<Integer> denied) {}

    private static final List<Calls> KNOWN = List.of(
            new Calls(0xC000003E, 56, 272, List.of(248, 249, 250, 298, 321, 323)), // x86-64
            new Calls(0x40000003, 120, 310, List.of(286, 287, 288, 336, 357, 374)), // i386
            new Calls(0xC00000B7, 220, 97, List.of(217, 218, 219, 241, 280, 282))); // AArch64

    /** The three of io_uring, and clone3, whose flags no filter can read. Programs fall back when a call seems not to exist. */
    private static final List<Integer> ABSENT = List.of(425, 426, 427, 435);

    private static final int X32 = 0x40000000;
    private static final int CLONE_NEWUSER = 0x10000000;

    // Where the kernel's seccomp_data has the call's number, its architecture, and the low half of its first argument.
    private static final int NUMBER = 0;
    private static final int ARCHITECTURE = 4;
    private static final int FLAGS = 16;

    private static final int LOAD = 0x20;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_ANY_BIT = 0x45;
    private static final int RETURN = 0x06;

    private static final Instruction ALLOW = new Instruction(RETURN, 0, 0, 0x7FFF0000);
    private static final Instruction EPERM = new Instruction(RETURN, 0, 0, 0x00050000 | 1);
    private static final Instruction ENOSYS = new Instruction(RETURN, 0, 0, 0x00050000 | 38);

    private record Instruction(int code, int skipIfTrue, int skipIfFalse, int operand) {}

    private SeccompFilter() {}

    static byte[] program() {
        var program = new ArrayList<>(List.of(new Instruction(LOAD, 0, 0, ARCHITECTURE)));
        KNOWN.forEach(calls -> program.addAll(when(IF_EQUAL, calls.architecture(), rulesOf(calls))));
        program.add(ENOSYS);
        ByteBuffer bytes = ByteBuffer.allocate(8 * program.size()).order(ByteOrder.nativeOrder());
        program.forEach(step -> bytes.putShort((short) step.code())
                .put((byte) step.skipIfTrue())
                .put((byte) step.skipIfFalse())
                .putInt(step.operand()));
        return bytes.array();
    }

    private static List<Instruction> rulesOf(Calls calls) {
        var rules = new ArrayList<>(List.of(new Instruction(LOAD, 0, 0, NUMBER)));
        rules.addAll(when(IF_ANY_BIT, X32, List.of(ENOSYS)));
        ABSENT.forEach(call -> rules.addAll(when(IF_EQUAL, call, List.of(ENOSYS))));
        calls.denied().forEach(call -> rules.addAll(when(IF_EQUAL, call, List.of(EPERM))));
        List<Instruction> unlessNewUser = List.of(
                new Instruction(LOAD, 0, 0, FLAGS), new Instruction(IF_ANY_BIT, 0, 1, CLONE_NEWUSER), EPERM, ALLOW);
        rules.addAll(when(IF_EQUAL, calls.cloneCall(), unlessNewUser));
        rules.addAll(when(IF_EQUAL, calls.unshare(), unlessNewUser));
        rules.add(ALLOW);
        return rules;
    }

    /** The body, which always returns, is skipped unless the test holds. */
    private static List<Instruction> when(int test, int operand, List<Instruction> body) {
        return Stream.concat(Stream.of(new Instruction(test, 0, body.size(), operand)), body.stream())
                .toList();
    }
}
