package dev.slipway.pools.plan;

import static java.util.stream.Collectors.toMap;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.host.RootDisk;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A MachineTemplate, by what it does to a node.
 *
 * @param image another one needs a REPLACE
 * @param system another one needs a RESTART
 * @param quirk a change of it needs a reboot that only the node knows of
 * @param bad no node works with it
 */
record FakeTemplate(String name, int image, int system, boolean quirk, boolean bad, int minCpus) {
  static final FakeTemplate FIRST = new FakeTemplate("first", 0, 0, false, false, 1);
  static final FakeTemplate TUNED = new FakeTemplate("tuned", 0, 0, false, false, 1);
  static final FakeTemplate QUIRKY = new FakeTemplate("quirky", 0, 0, true, false, 1);
  static final FakeTemplate UPGRADED = new FakeTemplate("upgraded", 0, 1, false, false, 1);
  static final FakeTemplate IMAGED = new FakeTemplate("imaged", 1, 0, false, false, 1);
  static final FakeTemplate BIG = new FakeTemplate("big", 0, 0, false, false, 16);
  static final FakeTemplate BAD_CONFIG = new FakeTemplate("bad-config", 0, 0, false, true, 1);
  static final FakeTemplate BAD_IMAGE = new FakeTemplate("bad-image", 2, 0, false, true, 1);
  static final FakeTemplate ROOMY = new FakeTemplate("roomy", 0, 0, false, false, 1);
  static final List<FakeTemplate> ALL =
      List.of(FIRST, TUNED, QUIRKY, UPGRADED, IMAGED, BIG, BAD_CONFIG, BAD_IMAGE);

  private static final Map<String, FakeTemplate> BY_NAME =
      Stream.concat(ALL.stream(), Stream.of(ROOMY))
          .collect(toMap(FakeTemplate::name, template -> template));
  private static final PoolMembership.Pins PINS =
      new PoolMembership.Pins(
          "v1.12.6",
          "v1.34.3",
          new Image(
              "http://images.example.com/a.raw", "0", Image.ChecksumType.SHA256, Image.Format.RAW),
          null,
          List.of());
  private static final TalosConfig CONFIG = new TalosConfig(null, null, null, List.of(), List.of());
  private static final MachinePoolSpec.AllInstances NO_MARKS =
      new MachinePoolSpec.AllInstances(Map.of(), Map.of());

  static FakeTemplate of(String revision) {
    return BY_NAME.get(revision);
  }

  static Disruption updateAction(TemplateRevision from, TemplateRevision to) {
    if (of(from.id()).image != of(to.id()).image) {
      return Disruption.REPLACE;
    }
    return of(from.id()).system != of(to.id()).system ? Disruption.RESTART : Disruption.REFRESH;
  }

  TemplateRevision revision() {
    return new TemplateRevision(
        name,
        name,
        new HostSelector(Map.of(), List.of(), minCpus, null, null),
        equals(ROOMY) ? new RootDisk("100Gi", null) : null,
        PINS,
        false,
        "",
        CONFIG,
        List.of(),
        NO_MARKS,
        null);
  }
}
