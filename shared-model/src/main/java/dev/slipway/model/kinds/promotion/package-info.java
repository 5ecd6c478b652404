/** PromotionPolicy and Rollout. */
@NullMarked
package dev.slipway.model.kinds.promotion;

import org.jspecify.annotations.NullMarked;
