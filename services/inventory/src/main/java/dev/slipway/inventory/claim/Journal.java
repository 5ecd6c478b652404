package dev.slipway.inventory.claim;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.apply.ApplyRef;
import java.util.List;
import java.util.Optional;

/** Where the work on one claim is recorded. In the service, that is the chassis' {@link Run}. */
public interface Journal {
  Optional<Binding> binding();

  /** Keeps it from the end of the run on. */
  void note(Binding binding);

  /** Keeps it from now on. It throws unless this instance owns the claim. */
  void commit(Binding binding);

  /** Throws unless this instance owns the claim. */
  void checkOwnership();

  boolean syncRequested();

  /** Opens an apply result. */
  ResultRecorder plan(List<ApplyRef> items);
}
