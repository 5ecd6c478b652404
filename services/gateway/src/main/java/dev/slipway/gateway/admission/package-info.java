/** What an apply, a delete or an action does to the stored specs, however it came in. */
@NullMarked
package dev.slipway.gateway.admission;

import org.jspecify.annotations.NullMarked;
