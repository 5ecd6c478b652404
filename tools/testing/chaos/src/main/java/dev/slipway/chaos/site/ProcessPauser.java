package dev.slipway.chaos.site;

import dev.slipway.servers.process.ProcessId;
import java.util.List;

/** Stops and continues processes of a site. */
public final class ProcessPauser {
  private ProcessPauser() {}

  public static void whilePaused(List<ProcessId> processes, Runnable meanwhile) {
    try {
      processes.forEach(process -> send("STOP", process));
      meanwhile.run();
    } finally {
      processes.forEach(process -> send("CONT", process));
    }
  }

  private static void send(String signal, ProcessId process) {
    if (process.isAlive()) {
      // It may end by itself in between.
      ProgramRunner.of("/bin/sh", "-c")
          .run("kill -%1$s %2$d || ! kill -0 %2$d".formatted(signal, process.pid()));
    }
  }
}
