package dev.slipway.chaos.site;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A copy of PostgreSQL's folder in a site that runs, as a volume snapshot would make it. */
public record DatabaseCopy(Path site) {
  public static DatabaseCopy take(Path site) {
    DatabaseCopy copy = new DatabaseCopy(site);
    copy.whileFrozen(
        unused ->
            ProgramRunner.of("cp", "-a").run(copy.live().toString(), copy.saved().toString()));
    return copy;
  }

  /** Kills PostgreSQL, which its supervisor then starts on the copy. Nobody tells the services. */
  public void putBack() {
    ProcessPauser.whilePaused(
        List.of(process("supervisor")),
        () ->
            whileFrozen(
                server -> {
                  server.forEach(ProcessId::kill);
                  PrivateFiles.delete(live());
                  ProgramRunner.of("mv").run(saved().toString(), live().toString());
                }));
  }

  /** The postmaster is stopped first, so that it starts no process that would go on writing. */
  private void whileFrozen(Consumer<List<ProcessId>> work) {
    ProcessId postmaster = process("postgres");
    ProcessPauser.whilePaused(
        List.of(postmaster),
        () -> {
          List<ProcessId> children =
              ProcessHandle.of(postmaster.pid()).stream()
                  .flatMap(ProcessHandle::descendants)
                  .flatMap(child -> ProcessId.of(child.pid()).stream())
                  .toList();
          ProcessPauser.whilePaused(
              children,
              () -> work.accept(Stream.concat(children.stream(), Stream.of(postmaster)).toList()));
        });
  }

  private ProcessId process(String name) {
    return new ProcessFolder(site)
        .find(name)
        .orElseThrow(() -> new IllegalStateException(name + " does not run"));
  }

  private Path live() {
    return site.resolve("postgres/data");
  }

  private Path saved() {
    return site.resolve("postgres-copy");
  }
}
