package dev.slipway.common.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.StatusUpdate;
import java.util.List;
import org.junit.jupiter.api.Test;

class SavedStateTest {
  private static final ResourceKey KEY = new ResourceKey("Machine", "default", "a");
  private static final Status NEWER =
      new Status(2, "Running", List.of(), null, List.of(), Json.object());
  private static final SavedState OLD = new SavedState("uid", null, "{}", "approved", "result");

  @Test
  void aNewerStatusKeepsTheProgressUnlessThatCanBeRebuilt() {
    StatusUpdate update = StatusUpdate.of(KEY, "uid", NEWER);

    assertThat(OLD.catchingUp(update, false))
        .isEqualTo(new SavedState("uid", NEWER, "{}", null, null));
    assertThat(OLD.catchingUp(update, true))
        .isEqualTo(new SavedState("uid", NEWER, null, null, null));
  }

  @Test
  void aLaterResourceOfTheNameInheritsNothing() {
    assertThat(OLD.catchingUp(StatusUpdate.of(KEY, "other", NEWER), false))
        .isEqualTo(new SavedState("other", NEWER, null, null, null));
  }
}
