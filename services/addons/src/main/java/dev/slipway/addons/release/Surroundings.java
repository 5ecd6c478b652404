package dev.slipway.addons.release;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.helm.Helm;
import java.time.Instant;

/** What the steps of one pass share. */
public interface Surroundings {
  String setUid();

  /** The set's name with its namespace, as a command of the CLI takes it. */
  String setArgument();

  Instant now();

  Target target();

  Helm helm();

  /** Whether the set runs as many helm processes as it may. */
  boolean crowded();

  /** Stores the notes now. It throws unless this instance still owns the set. */
  void commit();

  /** Starts another pass, from any thread. */
  Runnable waker();

  /** Asks for another pass at this time at the latest. */
  void recheckAt(Instant time);
}
