package dev.slipway.model.kinds.promotion;

/** A policy has nothing to report beyond being stored. */
public record PromotionPolicyStatus() {}
