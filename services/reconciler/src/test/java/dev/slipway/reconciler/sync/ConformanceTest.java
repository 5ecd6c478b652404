package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.sync.TestCluster.CONFIG_MAP;
import static java.util.stream.Collectors.toMap;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import dev.slipway.model.kinds.application.ApplicationSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConformanceTest extends SyncFixture implements Applier {
  private TestApplication shop;
  private ApplicationSpec.Source declared;

  @Test
  void theReconcilerKeepsTheApplyContract() {
    cluster.create(CONFIG_MAP, ns, "someone", configMap("bystander"));
    cluster.create(CONFIG_MAP, ns, "kubectl-client-side-apply", configMap("adopted"));
    shop = application("shop", inline(configMap("a")));
    // Healing is off, or it would undo a drift before the kit has seen it.
    shop.policy = TestApplication.policy(true, false, Duration.ofMinutes(1));
    String frozen = configMap("frozen", "slipway.dev/replace: 'true'") + "immutable: true";
    String hook = configMap("hook", "slipway.dev/hook: pre-sync");

    Conformance.of(this)
        .after(
            "declaring objects",
            () -> declare(configMap("a"), configMap("b"), configMap("adopted"), frozen))
        .after(
            "changing one",
            () ->
                declare(
                    configMap("a").replace("blue", "red"),
                    configMap("b"),
                    configMap("adopted"),
                    frozen))
        .after(
            "an edit",
            () -> drift(() -> cluster.patch(CONFIG_MAP, ns, "b", "data: {colour: black}")))
        .after("a deletion", () -> drift(() -> cluster.delete(CONFIG_MAP, ns, "b")))
        .after(
            "a replacement and a prune",
            () -> declare(configMap("a"), frozen.replace("blue", "red")))
        .after(
            "an invalid object",
            () -> declare(configMap("Not_A_Name"), configMap("late", "slipway.dev/wave: '1'")))
        .after("a hook", () -> declare(configMap("a"), hook))
        .after("the hook's second run", () -> declare(configMap("a"), configMap("b"), hook));
  }

  @Override
  public Map<ApplyRef, String> observe() {
    return cluster.kubectl.configMaps().inNamespace(ns).list().getItems().stream()
        .collect(
            toMap(
                object -> ref(object.getMetadata().getName()),
                object -> object.getMetadata().getResourceVersion()));
  }

  @Override
  public Collection<ApplyRef> plan() {
    return declared.inline().stream()
        .map(object -> ref(object.at("/metadata/name").asText()))
        .toList();
  }

  @Override
  public List<Outcomes> converge() {
    AtomicInteger before = new AtomicInteger();
    shop.runAfter(
        () -> {
          before.set(shop.results.size());
          shop.source = declared;
        });
    shop.sync();
    return shop.results.stream().skip(before.get()).map(TestApplication.Result::outcomes).toList();
  }

  private void declare(String... objects) {
    declared = inline(objects);
  }

  private void drift(Runnable change) {
    change.run();
    shop.awaitReason("Drifted");
  }

  private ApplyRef ref(String name) {
    return ApplyRef.of("ConfigMap", null, ns, name);
  }
}
