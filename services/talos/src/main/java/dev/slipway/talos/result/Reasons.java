package dev.slipway.talos.result;

/** The reasons that Clusters and Machines both give. */
public final class Reasons {
  public static final String CHANGE_NOT_SUPPORTED = "ChangeNotSupported";
  public static final String CONFIG_INVALID = "ConfigInvalid";
  public static final String UPGRADE_NOT_SUPPORTED = "UpgradeNotSupported";
  public static final String WAITING_FOR_TURN = "WaitingForTurn";
  public static final String WAITING_FOR_RETURN = "WaitingForReturn";

  /** The condition that is false while a provisioned node differs from its spec. */
  public static final String UP_TO_DATE = "UpToDate";

  /** The phase of a change to a running node. */
  public static final String UPDATING = "Updating";

  /** The phase in which only a person can help. */
  public static final String BLOCKED = "Blocked";

  private Reasons() {}
}
