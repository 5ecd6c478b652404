/** The audit trail: who changed what, and how the request came in. */
@NullMarked
package dev.slipway.gateway.audit;

import org.jspecify.annotations.NullMarked;
