package dev.slipway.addons.release;

import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.helm.Charts;
import dev.slipway.addons.helm.Helm;
import java.time.Instant;
import java.util.Set;

/** What the steps of one pass share. */
public interface Surroundings {
  String setUid();

  /** The set's name with its namespace, as a command of the CLI takes it. */
  String setArgument();

  Instant now();

  Target target();

  Helm helm();

  Charts charts();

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
