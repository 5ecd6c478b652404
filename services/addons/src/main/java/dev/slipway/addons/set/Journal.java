package dev.slipway.addons.set;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a pass needs of the chassis. */
public interface Journal {
  Progress read();

  /** Stores the progress when the pass ends. */
  void note(Progress progress);

  /** Stores it now. It throws unless this instance still owns the set. */
  void commit(Progress progress);

  boolean approved(HeldPlan plan);

  /**
   * Opens the apply result of this pass.
   *
   * @param trigger what started the work that it tells of; null for whatever woke this pass
   */
  ResultRecorder openResult(List<ApplyRef> plan, @Nullable String trigger);

  Runnable waker();
}
