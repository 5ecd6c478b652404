package dev.slipway.model.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.model.Json;
import dev.slipway.model.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandHintsTest {
  /** A caret marks where the namespace belongs. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Run: slipway resume application web^",
        "See: slipway describe machine edge.1^. To wipe it: slipway approve machine edge.1^",
        "Run: slipway promote fleet all^, or slipway abort fleet all^",
        "To renew all, run `slipway sync addonset base^ --regenerate`",
        "Check it against: slipway get hosts^ -o yaml",
        "slipway get machines^ says why",
        "slipway get apps,fleets^, or slipway get all^",
        "Open it with: slipway open cluster NAME^",
        "See slipway events app/web^; then slipway kubeconfig edge^",
        "See: slipway describe cluster edge^. Or: talosctl -n 10.0.0.1 dmesg",
        "slipway tree cluster a^ or slipway tree cluster b -n racks",
        "slipway describe host rack-1 -n racks",
        "slipway describe host -n racks rack-1",
        "slipway get hosts -o yaml -A",
        "slipway sync runs it again, and `slipway talos render` shows the fault",
        "kubectl annotate host a slipway.dev/open-to=b; /bin/slipway get hosts"
      })
  void aCommandGetsTheNamespaceOnceUnlessItIsTheDefault(String marked) {
    String text = marked.replace("^", "");
    String hinted = marked.replace("^", " -n shop");

    assertThat(CommandHints.inNamespace("shop", text)).isEqualTo(hinted);
    assertThat(CommandHints.inNamespace("shop", hinted)).isEqualTo(hinted);
    assertThat(CommandHints.inNamespace("default", text)).isEqualTo(text);
  }

  @Test
  void everyMessageOfAStatusGetsIt() {
    String status =
        """
        {"observedGeneration": 1, "phase": "Held",
         "conditions": [{"type": "Ready", "status": "False", "reason": "R", "message": "%1$s",
           "advice": "%1$s", "lastTransitionTime": "2026-01-01T00:00:00Z"}],
         "acknowledgedActions": [{"id": "1", "verb": "sync", "accepted": false, "message": "%1$s"}],
         "stages": [{"clusters": [{"message": "%1$s"}]}]}""";
    String hint = "slipway history application web";

    assertThat(CommandHints.inNamespace("shop", Json.read(status.formatted(hint), Status.class)))
        .isEqualTo(Json.read(status.formatted(hint + " -n shop"), Status.class));
  }
}
