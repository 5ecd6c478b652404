package dev.slipway.bench.peers;

import dev.slipway.servers.process.ProcessFolder;
import java.util.List;

/** A running tool that syncs git to the API server. */
interface Contender extends AutoCloseable {
  /** Makes the documents that have the tool sync a workload. The result sends them. */
  Runnable prepare(GitWorkload workload);

  /** Tells the tool of a commit to one service, as a git server's webhook would. */
  void notifyOfPush(GitWorkload workload, int service, String commit);

  /** Stops the controllers. Their stores keep running, and their files stay. */
  void stop();

  /** Starts them again, and returns the {@link System#nanoTime} of their start. */
  long start();

  /** Where its processes and their logs are recorded. */
  ProcessFolder folder();

  /** The names of the processes whose processor time and memory count. */
  List<String> processNames();

  @Override
  void close();
}
