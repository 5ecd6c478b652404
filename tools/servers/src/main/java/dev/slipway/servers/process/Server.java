package dev.slipway.servers.process;

/** A long-running program that {@link SupervisedServer} can keep alive. */
public interface Server {
  /** The name of its pid file and its log. */
  String name();

  /** How to start it. Changes no file, since an earlier process may still run and be adopted. */
  Launch launch();

  /** Makes the files that it needs. Runs before each start, once no earlier process runs. */
  default void prepare(ProcessFolder processes) {}

  /** One readiness probe. */
  boolean answers();
}
