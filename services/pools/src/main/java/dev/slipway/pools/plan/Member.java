package dev.slipway.pools.plan;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pool has decided about one member, and remembers of it. Its Machine is rendered from this,
 * so a decision counts from the moment that it is made, however late the Machine shows it. The
 * planner changes only its own copies.
 */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY)
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public final class Member {
  /** Whether it is to stay. */
  public enum Stage {
    STAYING,
    /** It serves until its substitute is available. */
    OUTGOING,
    LEAVING,
    /** It is leaving, and healing has given up on its host. */
    ABANDONED
  }

  /** The steps of healing on one host. */
  enum Remedy {
    NONE,
    REBOOT,
    REIMAGE
  }

  String name = "";
  String zone = "";

  /** Set if one of its disks decides its host. */
  @Nullable ObjectRef namedHost;

  String version = "";
  String revision = "";

  /** Its own config, as far as that has been ordered. */
  @Nullable PoolMemberConfig config;

  Stage stage = Stage.STAYING;

  /** A shrink has picked it, and waits to hear that it may lose its data. Each plan picks anew. */
  boolean askedToLeave;

  /** The outgoing member whose place it takes. */
  @Nullable String replaces;

  PoolMembership.Orders orders = PoolMembership.Orders.FIRST;

  /** See {@link PoolMembership#reimagesWithdrawn}. */
  int reimagesWithdrawn;

  /** The most that its latest orders do to it. */
  Disruption ordered = Disruption.REPLACE;

  Instant orderedAt = Instant.EPOCH;

  /** What a person has asked for, until it is ordered. */
  Disruption asked = Disruption.NONE;

  /** Its Machine has been seen. */
  boolean stored;

  /** When its latest orders were seen to be done. */
  @Nullable Instant startedAt;

  /** Since when Talos has answered after those orders; null while it boots. */
  @Nullable Instant bootedAt;

  /** It had joined, with its orders done, when the pool took it over. Its silence is no boot. */
  boolean adoptedUp;

  @Nullable Instant healthySince;
  @Nullable Instant failingSince;

  /** It has been available since its latest orders. */
  boolean proven;

  /**
   * Set while it may be in its target pools: how often it had been drained when it was last
   * healthy.
   */
  @Nullable Integer servesAfterDrains;

  Remedy remedy = Remedy.NONE;

  /** How many hosts healing has given up for this place since it last had an available member. */
  int hostsGivenUp;

  Member() {}

  public String name() {
    return name;
  }

  public String zone() {
    return zone;
  }

  public String version() {
    return version;
  }

  public String revision() {
    return revision;
  }

  public Stage stage() {
    return stage;
  }

  public boolean leaving() {
    return stage == Stage.LEAVING || stage == Stage.ABANDONED;
  }

  public Optional<Instant> startedAt() {
    return Optional.ofNullable(startedAt);
  }

  /** Whether healing has tried a remedy on it, and it has yet to prove cured. */
  public boolean healing() {
    return remedy != Remedy.NONE;
  }

  /** Whether it was failing at the last plan. */
  public boolean failing() {
    return failingSince != null;
  }

  /** Whether it has had no orders but those that made it. */
  public boolean fresh() {
    return orders.equals(PoolMembership.Orders.FIRST);
  }

  /** Gives it new orders, which it must prove itself after. */
  void order(PoolMembership.Orders next, Disruption action, Instant now) {
    ordered = startedAt == null ? ordered.atLeast(action) : action;
    orders = next;
    orderedAt = now;
    startedAt = null;
    bootedAt = null;
    adoptedUp = false;
    healthySince = null;
    proven = false;
  }

  Member copy() {
    Member copy = new Member();
    copy.name = name;
    copy.zone = zone;
    copy.namedHost = namedHost;
    copy.version = version;
    copy.revision = revision;
    copy.config = config;
    copy.stage = stage;
    copy.replaces = replaces;
    copy.orders = orders;
    copy.reimagesWithdrawn = reimagesWithdrawn;
    copy.ordered = ordered;
    copy.orderedAt = orderedAt;
    copy.asked = asked;
    copy.stored = stored;
    copy.startedAt = startedAt;
    copy.bootedAt = bootedAt;
    copy.adoptedUp = adoptedUp;
    copy.healthySince = healthySince;
    copy.failingSince = failingSince;
    copy.proven = proven;
    copy.servesAfterDrains = servesAfterDrains;
    copy.remedy = remedy;
    copy.hostsGivenUp = hostsGivenUp;
    return copy;
  }
}
