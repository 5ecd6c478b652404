package dev.slipway.talos.api;

/** Why a call to a node did not succeed. */
public enum TalosFailure {
  UNREACHABLE("the node does not answer", true),
  TIMED_OUT("the node did not answer in time, and may or may not have acted", true),
  UNTRUSTED_NODE(
      "the node's certificate is not from this cluster's CA or not for this address; it may be in maintenance mode or belong to another cluster",
      true),
  CLIENT_REJECTED(
      "the node refused the TLS connection; it may not accept the client's certificate", true),
  NOT_PERMITTED("the client's role does not allow this", false),
  NOT_READY("the node cannot do this in its present state", true),
  BUSY("the node is still at work on an earlier call", true),
  ALREADY_EXISTS("this has been done before", false),
  NOT_FOUND("the node does not know what the call names", false),
  NEEDS_REBOOT("the change cannot be applied without a reboot", false),
  INVALID("the node refused the request as invalid", false),
  UNSUPPORTED("the node does not offer this in its role or mode", false),
  FAILED("the node reported an error", true);

  private final String meaning;
  private final boolean retryable;

  TalosFailure(String meaning, boolean retryable) {
    this.meaning = meaning;
    this.retryable = retryable;
  }

  /** Returns a clause for people. */
  public String meaning() {
    return meaning;
  }

  /**
   * Returns whether the same call may succeed later. Whether it is safe to repeat is for the caller
   * to say.
   */
  public boolean retryable() {
    return retryable;
  }
}
