"""English function words. Content words stay: a ticket may be about a bill, call or system."""

_WORDS = """
a an the this that these those each every either neither some any all both no none such
another other others much many more most few less least several
i me my mine myself we us our ours ourselves you your yours yourself yourselves
he him his himself she her hers herself it its itself they them their theirs themselves
anyone anybody anything someone somebody something everyone everybody everything nobody nothing
who whom whose which what whatever whoever whichever when whenever where wherever why how
am is are was were be been being have has had having do does did doing
can cannot could may might must shall should will would ought
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll
she's she'd she'll it's it'd it'll they're they've they'd they'll that's there's here's
what's who's where's when's why's how's let's
isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't
can't couldn't won't wouldn't shouldn't mustn't
about above across after against along among around as at before behind below beside between
beyond by despite down during except for from in into of off on onto out over per since
through throughout to toward towards under until up upon via with within without
and but or nor so yet if unless because although though while whereas whether than then
not only also too very just again ever here there however therefore thus hence else
"""
ENGLISH = frozenset(_WORDS.split())
