package dev.slipway.addons.release;

import dev.slipway.addons.cluster.Target;
import dev.slipway.helm.run.Helm;
import dev.slipway.process.TaskHandle;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** What the steps of one pass share. */
public interface Surroundings {
  String setUid();

  /** The set's name with its namespace, as a command of the CLI takes it. */
  String setArgument();

  Instant now();

  Target target();

  Helm helm();

  Charts charts();

  /** The downloads and renderings that are started with it end with the set. */
  TaskHandle interest();

  /** Something that is costly to make, kept for as long as each pass asks for it. */
  <T> T keep(String name, Class<T> type, Supplier<T> make);

  /** Has it made anew when it is next asked for. */
  void discard(String name);

  /** Puts what an upgrade from these inputs would lose into the plan that waits for approval. */
  void askToApprove(Note note, String inputs, List<String> losses);

  /** Reading one also watches it. */
  Secrets secrets();

  /** Keeps these texts out of the diagnostics of this pass. */
  void hide(Set<String> secrets);

  /** Whether a person asked for this pass, so that it trusts no cache and no back-off. */
  boolean syncAsked();

  /** Whether the set runs as many helm processes as it may. */
  boolean crowded();

  /** Stores the notes now. It throws unless this instance still owns the set. */
  void commit();

  /** Starts another pass, from any thread. */
  Runnable waker();

  /** Asks for another pass at this time at the latest. */
  void recheckAt(Instant time);
}
