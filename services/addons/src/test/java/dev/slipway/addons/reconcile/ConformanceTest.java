package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;

import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import dev.slipway.model.conformance.Applier;
import dev.slipway.model.conformance.Conformance;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConformanceTest extends AddonSetTestBase implements Applier {
  private List<ApplyRef> plan = List.of();
  private int resultsGiven;

  @Test
  void everyResultIsTrueOfTheCluster() throws IOException {
    addons.runHelm("install", "stranger", PROBE, "--create-namespace");

    Conformance.of(this)
        .after("declaring two releases", () -> declare("name: a", "name: b, dependsOn: [a]"))
        .after("changing a value", () -> declare("name: a", "name: b, values: {greeting: new}"))
        .after(
            "an edit behind its back",
            () ->
                client
                    .configMaps()
                    .inNamespace(addons.namespace)
                    .withName("a")
                    .edit(map -> map.edit().addToData("greeting", "edited").build()))
        .after("adopting one and withdrawing one", () -> declare("name: a", "name: stranger"))
        .after("withdrawing the adopted one", () -> declare("name: a"))
        .after(
            "a failure with a release behind it",
            () ->
                declare(
                    "name: a",
                    "name: bad, values: {complaint: this}",
                    "name: c, dependsOn: [bad]"));
  }

  /** A release's version is that of its one ConfigMap. */
  @Override
  public Map<ApplyRef, String> observe() {
    Map<ApplyRef, String> releases = new HashMap<>();
    for (ConfigMap map : client.configMaps().inNamespace(addons.namespace).list().getItems()) {
      releases.put(
          ReleaseDefinition.ref(addons.namespace, map.getMetadata().getName()),
          map.getMetadata().getResourceVersion());
    }
    return releases;
  }

  @Override
  public Collection<ApplyRef> plan() {
    return plan;
  }

  @Override
  public List<Outcomes> converge() {
    addons.sync().until(() -> addons.results.size() > resultsGiven);
    List<Outcomes> given = addons.results.stream().skip(resultsGiven).toList();
    resultsGiven = addons.results.size();
    return given;
  }

  private void declare(String... releases) {
    addons.declare("", releases);
    plan =
        Stream.of(releases)
            .map(
                fields ->
                    ReleaseDefinition.ref(
                        addons.namespace, fields.replaceAll("name: (\\w+).*", "$1")))
            .toList();
  }
}
