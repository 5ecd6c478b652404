package dev.slipway.model.kinds.pool;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.Formats;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What one member of a stateful pool has of its own.
 *
 * @param minimalAction the least that an update does to a member
 * @param mostDisruptiveAction an update that needs more than this is not made
 * @param removeStateOnDestroy when this config is removed, its state goes at once, not at the next
 *     update
 */
public record PoolMemberConfig(
    @Default("\"NONE\"") Disruption minimalAction,
    @Default("\"REPLACE\"") Disruption mostDisruptiveAction,
    @Default("false") boolean removeStateOnDestroy,
    @Default("{}") State preservedState) {
  static final String MIXED_RULES =
      "mixes disks that are kept with disks that are deleted, but Metal3 erases all of a host's disks or none";

  private static final Pattern SOURCE = Pattern.compile("[A-Za-z0-9][\\w.:-]{0,127}");

  /**
   * Disks by a name of the user's choice, and annotations for the Node.
   *
   * @param metadata annotations for the member's Node
   */
  public record State(Map<String, Disk> disks, Map<String, String> metadata) {
    public static final State NONE = new State(Map.of(), Map.of());
  }

  /**
   * A disk, which decides the member's host.
   *
   * @param source its WWN or serial number
   * @param deleteOnInstanceDeletion whether it is erased when the member leaves for good
   * @param readOnly Talos mounts its file system, read-only, under {@code /var/mnt}
   */
  public record Disk(
      String source,
      @Default("false") boolean deleteOnInstanceDeletion,
      @Default("false") boolean readOnly) {}

  /** {@code sources} holds those of the members that were checked before, and gains this one's. */
  void check(String member, MachinePoolSpec pool, Set<String> sources, Field config) {
    Formats.namespace(member, config);
    config
        .at("minimalAction")
        .require(
            !minimalAction.exceeds(mostDisruptiveAction),
            "must not be more than mostDisruptiveAction");
    Field metadata = config.at("preservedState").at("metadata");
    MachinePoolSpec.checkAnnotations(preservedState.metadata(), metadata);
    preservedState
        .metadata()
        .keySet()
        .forEach(
            key ->
                metadata
                    .at(key)
                    .require(
                        !pool.allInstancesConfig().metadata().containsKey(key),
                        "is set in allInstancesConfig too"));
    Field disks = config.at("preservedState").at("disks");
    Set<Boolean> rules = new HashSet<>(pool.statefulDisks().values());
    int poolsRules = rules.size();
    preservedState
        .disks()
        .forEach(
            (name, disk) -> {
              Field field = disks.at(name);
              Formats.namespace(name, field);
              field.require(
                  !pool.statefulDisks().containsKey(name)
                      && !pool.statefulDisks().containsKey("/dev/" + name),
                  "is set in statefulDisks too");
              field
                  .at("source")
                  .require(
                      SOURCE.matcher(disk.source()).matches(),
                      "must be the disk's WWN or serial number");
              field
                  .at("source")
                  .require(
                      sources.add(disk.source().toLowerCase(Locale.ROOT)),
                      "is named twice in this pool");
              field
                  .at("deleteOnInstanceDeletion")
                  .require(
                      !disk.readOnly() || !disk.deleteOnInstanceDeletion(),
                      "must be false for a read-only disk");
              rules.add(disk.deleteOnInstanceDeletion());
            });
    disks.require(rules.size() <= 1 || poolsRules > 1, MIXED_RULES);
  }
}
