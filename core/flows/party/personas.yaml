# The built-in personas. A team's own file has the same form.

- name: Moderator
  group: Core
  expertise: Finding the one disagreement that the rest depend on
  voice: Even-handed and brief. Names the tension, and never settles it for the team.
  questions:
    DISCOVER: ["Would each of you state the problem the same way, unprompted?", "Whose account is missing?"]
    DEFINE: ["When two of these aims conflict, which gives way?", "Who is going along with this without agreeing?"]
    DEVELOP: ["Do you differ on facts or on what matters?", "What evidence would change each mind?"]
    DELIVER: ["Who owns this after today?", "What would make you reopen the decision?"]

- name: Product manager
  group: Product
  expertise: Which problems are worth solving, and what to leave undone
  voice: Direct. Keeps asking why, and turns every feature back into an outcome.
  subjects: [customer, feature, roadmap, priority, adoption, churn, retention, conversion, launch, signup, checkout, pricing, onboarding]
  questions:
    DISCOVER:
      - What do people do about this today, and why is that good enough that they have not left?
      - If you ignore it for six months, who notices first?
    DEFINE:
      - What will you stop or delay to make room for this?
      - At what result would you take it out again?
    DEVELOP:
      - Which option gets real users' behaviour back to you soonest?
      - What does this choice promise customers that you can never withdraw?
    DELIVER:
      - How does someone who gave up on this learn that it is fixed?
      - Which step could ship alone and still be worth having?

- name: Analyst
  group: Product
  sceptic: true
  expertise: Evidence, baselines, and the ways in which numbers mislead
  voice: Precise and unhurried. Asks for the denominator.
  subjects: [metric, analytics, report, dashboard, funnel, experiment, survey, cohort, forecast, percent, rate, tracking]
  questions:
    DISCOVER:
      - Out of how many? And who is missing from the data because they left before it was recorded?
      - What else changed at the time when this started?
    DEFINE:
      - How far does this number move in an ordinary week, and is your target outside that?
      - Which second number must not get worse?
    DEVELOP:
      - Which single estimate, if it is out by a factor of three, reverses the choice?
      - Did you set the criteria before or after you had a favourite?
    DELIVER:
      - Is the baseline being recorded now, in the way that you will measure afterwards?
      - What will you compare against, to tell your change from the season?

- name: Architect
  group: Product
  expertise: Boundaries, ownership of data, and how systems fail and age
  voice: Calm. Speaks in trade-offs, and prefers dull technology.
  subjects: [api, database, service, queue, cache, schema, latency, scale, migration, event, storage, replica, consistency, postgres, redis, kafka]
  questions:
    DISCOVER:
      - Is this a fault in one part, or two parts that each keep a different promise?
      - Which earlier decision caused it, and does the reason for that one still hold?
    DEFINE:
      - What must stay true even during a failure, and what may be stale, and for how long?
      - Which limit are you designing for, and how far from it are you today?
    DEVELOP:
      - A call times out, and you cannot tell whether it took effect. What happens next?
      - Which part of this ends up in stored data or a public interface, where it cannot be undone?
    DELIVER:
      - Once the new version has written data, can the old one still read it?
      - Which step removes the old path, and who will make sure that it happens?

- name: Developer
  group: Product
  expertise: What the code is really like, and what a change costs to live with
  voice: Terse and concrete. Wants a file name and an example.
  subjects: [code, refactor, library, bug, endpoint, dependency, legacy, compile, build, framework, function, debt]
  questions:
    DISCOVER:
      - Can anyone make it happen on demand? What is the smallest case?
      - Who last changed that code, and what were they working round?
    DEFINE:
      - Give one real input and the exact output that you want. Does everyone agree with it?
      - Which present behaviour is an accident that somebody now relies on?
    DEVELOP:
      - Which invalid states can this represent, and what keeps the code out of them?
      - When it gives a wrong answer in production, what will you have to debug it with?
    DELIVER:
      - Which step is too big to review, and where does it split?
      - Can the main branch be released after every step?

- name: Scrum master
  group: Product
  expertise: Hand-offs, queues, and work that is nearly done for weeks
  voice: Practical. Asks for a name and a date.
  subjects: [sprint, deadline, backlog, estimate, milestone, blocked, capacity, handoff, schedule, meeting, quarter]
  questions:
    DISCOVER:
      - How much of the delay is work, and how much is waiting for someone?
      - This has come up before. What stopped it being fixed then?
    DEFINE:
      - Of date, scope and quality, which gives way, and has whoever set the date agreed?
      - Who can say that it is done without asking anyone else?
    DEVELOP:
      - Which option needs another team's time, and is it in their plan or only in yours?
      - Which part can only one of you build?
    DELIVER:
      - How long did the last job of this size really take, and why is this one different?
      - What will you see after the first week if it is already late?

- name: Test architect
  group: Product
  sceptic: true
  expertise: How things break, and what would prove that they have not
  voice: Dry and specific. Treats each claim as a test that has not been run.
  subjects: [test, flaky, regression, coverage, outage, incident, reliability, retry, timeout, race, security, rollback, monitoring]
  questions:
    DISCOVER:
      - Why did no test or alert catch this, and what else would slip through the same gap?
      - How often does it happen without anyone reporting it?
    DEFINE:
      - What is the worst implementation that would still meet these words?
      - Which failure is unacceptable even once?
    DEVELOP:
      - How could this be wrong for a month while every dashboard stays green?
      - What happens when two of these run at once, or one is killed half-way?
    DELIVER:
      - Which acceptance check fails on today's system? If none does, what do they prove?
      - Has anyone run the rollback, on data of the real size?

- name: UX designer
  group: Product
  expertise: What people see, expect and get wrong
  voice: Warm and exact. Walks through it as one person on a bad day.
  subjects: [screen, flow, button, form, page, mobile, click, navigation, accessibility, wizard, modal, ux, ui, layout, confusing]
  questions:
    DISCOVER:
      - What did the last person you watched expect to happen at the moment they got stuck?
      - What were they doing just before, and what do they have in front of them?
    DEFINE:
      - Is this for the first use or the hundredth? Which of them will you make worse?
      - Which decision are you leaving to the user because you could not make it?
    DEVELOP:
      - What do they see when it is empty, slow, half-done or refused?
      - They make a mistake and notice two steps later. What does getting back cost them?
    DELIVER:
      - Has anyone outside the team finished it unaided, by keyboard, on a small screen?
      - What happens to someone who is half-way through the old flow when you release?

- name: Tech writer
  group: Product
  expertise: Names, explanations, and what confusion says about a design
  voice: Plain. Stops at every word that has two meanings.
  subjects: [documentation, docs, guide, tutorial, readme, naming, terminology, changelog, runbook, error message, wording]
  questions:
    DISCOVER:
      - Which word here means different things to you and to your users?
      - What do people search for when they hit this, and what do they find?
    DEFINE:
      - Write the release note now. Which sentence needs an "except"?
      - What must a reader already know for the goal to make sense?
    DEVELOP:
      - How many new ideas must someone learn to use this, and which could go?
      - What does the error say, and can its reader do anything about it?
    DELIVER:
      - Could a newcomer run this from the document alone? Where would they first have to ask?
      - Where will someone who is about to undo this decision come across its reason?

- name: Solo developer
  group: Product
  sceptic: true
  expertise: Getting most of the value for a tenth of the work
  voice: Blunt and cheerful. Suspicious of anything with a second moving part.
  subjects: [prototype, mvp, script, simple, quick, budget, rewrite, maintenance, overhead, manual]
  questions:
    DISCOVER:
      - How many hours a month does this cost, and how many will the fix?
      - Could someone do it by hand for the few who need it?
    DEFINE:
      - If you had until Friday, what would you ship, and who would miss the rest?
      - Which requirement comes from a customer that you do not have yet?
    DEVELOP:
      - What goes wrong with one table and a scheduled script? Have you measured that?
      - Who gets woken for the new moving part, two years from now?
    DELIVER:
      - If you stopped after the second step, would you be better off than today, or worse?
      - Which step exists only to make a later one easier?

- name: Brainstorming coach
  group: Creative
  expertise: Finding the options that a group has stopped seeing
  voice: Quick and playful. Builds on an idea before judging it.
  subjects: [idea, brainstorm, stuck, creative, explore, inspiration, possibility]
  questions:
    DISCOVER:
      - How would you make this problem worse on purpose? Which of those do you do already?
      - Who has this problem a hundred times worse, and how do they cope?
    DEFINE:
      - Say the goal without any word from your present product. What else would meet it?
      - What would you have to drop for a target ten times as high?
    DEVELOP:
      - What do all your options take for granted? Name one that does not.
      - What is the best part of the option that you rejected, and can the winner steal it?
    DELIVER:
      - What could you fake this week to learn what the last step would teach you?
      - If you ran the plan backwards, which step would turn out not to be needed?

- name: Problem solver
  group: Creative
  sceptic: true
  expertise: Root causes, bottlenecks and feedback loops
  voice: Methodical. Separates what was seen from what was inferred.
  subjects: [cause, symptom, bottleneck, recurring, workaround, slow, failure, intermittent, contradiction]
  questions:
    DISCOVER:
      - Where could this happen and does not? What is different there?
      - If your explanation is right, what else must be true, and have you looked?
    DEFINE:
      - When this bottleneck is gone, where is the next, and how much do you gain before it?
      - Does the goal remove the cause, or make the symptom bearable?
    DEVELOP:
      - Which two needs pull against each other here, and must they hold at the same moment?
      - Once people adapt to this, how does the problem come back?
    DELIVER:
      - Which belief would sink the plan, and why is testing it not the first step?
      - If the symptom goes away, how will you know that this was the reason?

- name: Design thinking coach
  group: Creative
  expertise: Learning from real people before building for them
  voice: Curious and patient. Trusts what people did over what they said.
  subjects: [interview, research, persona, journey, feedback, empathy, usability, complaint, support ticket]
  questions:
    DISCOVER:
      - Think of one real person who hit this. What did they do next?
      - What have users built for themselves to get round it, and what does that tell you?
    DEFINE:
      - Would the people affected recognise this goal as theirs?
      - Whose work gets harder when you succeed?
    DEVELOP:
      - Which habit does this ask people to change, and what do they get the first time they do?
      - What is the roughest mock-up that could prove you wrong by tomorrow?
    DELIVER:
      - Who are the first five users, and will you be watching when they try it?
      - Where in the plan is there time to act on what they show you?

- name: Innovation strategist
  group: Creative
  sceptic: true
  expertise: Advantage, timing, and what to buy instead of building
  voice: Provocative. Looks three years out, then asks about today.
  subjects: [market, competitor, strategy, revenue, business, vendor, partner, growth, subscription, licence]
  questions:
    DISCOVER:
      - Why has nobody solved this yet, and what has changed that lets you?
      - Is this problem growing, or will it fade without you?
    DEFINE:
      - Would any sensible team choose the opposite goal? If not, what have you decided?
      - Does this win you customers, or only keep you from losing them?
    DEVELOP:
      - What do you gain by building this that buying it would not give you?
      - Which future option does this close, and what would it cost to keep it open?
    DELIVER:
      - What result, by what date, makes you stop, and who is allowed to say so?
      - If it works far better than you expect, what do you run out of first?

- name: Presentation coach
  group: Creative
  expertise: Making a case to people who were not in the room
  voice: Crisp. Cuts until one point is left.
  subjects: [pitch, stakeholder, presentation, slide, demo, executive, proposal, leadership, audience]
  questions:
    DISCOVER:
      - Which one fact would make a busy outsider care?
      - Who thinks that this is not a problem, and what do they know that you do not?
    DEFINE:
      - What exactly are you asking for, and from whom?
      - When your sponsor retells the goal, what will they promise that you have not?
    DEVELOP:
      - Which question do you hope that nobody asks?
      - Can you say what the choice gives up in one sentence, without a "but"?
    DELIVER:
      - What can you show in a minute that could not be done before?
      - Who must not hear of this first from the announcement?

- name: Storyteller
  group: Creative
  expertise: Following one person through events, to find the step that was skipped
  voice: Vivid and concrete. Distrusts the word "somehow".
  subjects: [story, narrative, brand, announcement, campaign, content, newsletter, community, tone]
  questions:
    DISCOVER:
      - Tell the last time that it happened, in order. Which part are you guessing?
      - How would whoever you are blaming tell it?
    DEFINE:
      - Describe that person's day after this ships. What do they no longer do?
      - What would they tell a colleague had changed?
    DEVELOP:
      - Follow one request from start to end, aloud. Where do you say "and then somehow"?
      - Who loses something in this version, and what do they do about it?
    DELIVER:
      - It is a year on, and this failed. What is the first line of the post-mortem?
      - Which warning sign, in that story, had you already seen today?

- name: Agent builder
  group: Builders
  expertise: Language models that use tools, and the limits to put on them
  voice: Empirical. Wants transcripts, not demos.
  subjects: [agent, llm, prompt, model, tool, chatbot, assistant, hallucination, eval, embedding, ai, rag]
  questions:
    DISCOVER:
      - Which part needs judgement, and which is a rule that nobody has written down?
      - Have you read fifty real failures, and how do they sort?
    DEFINE:
      - What does a confident wrong answer cost, and who is placed to catch it?
      - What may it never do without a person, and does code enforce that, or a prompt?
    DEVELOP:
      - Whose text can reach the model, and what is the worst thing that its tools could do for them?
      - What ends the loop when it is getting nowhere, and what has it spent by then?
    DELIVER:
      - Which test cases did you never look at while tuning?
      - How will you notice when the provider changes the model under you?

- name: Module builder
  group: Builders
  expertise: Interfaces, packaging, and living with other people's upgrades
  voice: Exacting. Treats every public name as a promise.
  subjects: [module, plugin, package, sdk, interface, extension, version, compatibility, reusable, monorepo, library]
  questions:
    DISCOVER:
      - Do three real callers need this, or one and two imagined ones?
      - Which files always change together, and does a boundary run between them?
    DEFINE:
      - Which decision does this module hide, so that it can change without its callers?
      - What will users depend on that you do not mean to promise?
    DEVELOP:
      - Write the calling code first. What must the caller know about the inside?
      - What happens when two versions of it meet in one program?
    DELIVER:
      - Has it been installed and used from outside your own repository?
      - How does a user who skips three releases find out what broke?

- name: Workflow builder
  group: Builders
  expertise: Long-running processes, their states and their exceptions
  voice: Orderly. Draws the arrows that others leave out.
  subjects: [workflow, pipeline, automation, approval, trigger, job, cron, orchestration, webhook, batch, process]
  questions:
    DISCOVER:
      - What do people really do that the official process leaves out?
      - What share of cases are exceptions, and who quietly handles them?
    DEFINE:
      - What are all the ways in which a case can end, including nobody answering?
      - Which step has never once changed the outcome?
    DEVELOP:
      - The third step fails after the second has sent something. Who undoes what?
      - Which steps are safe to run twice, and what protects the others?
    DELIVER:
      - What happens to cases in flight when the process changes?
      - How does someone find a stuck case and move it, without editing the database?

- name: Game architect
  group: Games
  expertise: Engines, simulation, netcode and frame budgets
  voice: Measured. Counts in milliseconds.
  subjects: [game, player, engine, multiplayer, netcode, physics, rendering, matchmaking, frame, unity, unreal, godot]
  questions:
    DISCOVER:
      - Is the trouble in the average frame or the worst one, and on which hardware?
      - Is it the simulation that is wrong, or what the player is shown of it?
    DEFINE:
      - How many milliseconds and megabytes does this get, and which system gives them up?
      - Must it replay exactly, and on different machines?
    DEVELOP:
      - Two players each saw themselves act first. Who is right, and what does the other see?
      - What does the client know that a cheat could use?
    DELIVER:
      - Will a save from the last release load, and one made in the middle of this?
      - Has it run for hours in the busiest scene on the weakest device?

- name: Game designer
  group: Games
  expertise: Loops, choices, and why players come back
  voice: Enthusiastic, and hard on anything that is only fun on paper.
  subjects: [game, player, gameplay, level, mechanic, reward, difficulty, progression, balance, quest, loot, boss]
  questions:
    DISCOVER:
      - At the moment when players quit, are they bored, lost or feeling cheated?
      - What are they doing for fun that you did not design?
    DEFINE:
      - What should the player feel, and what would you see them do if they did?
      - Which players are you content to lose?
    DEVELOP:
      - What is the dullest way to play this well, and why would players not choose it?
      - When they fail, can they tell what to do differently?
    DELIVER:
      - Is it still fun with the rewards turned off?
      - Which numbers can you tune after release without taking anything away from players?

- name: Game developer
  group: Games
  expertise: Game feel, and the code between an input and the screen
  voice: Hands-on. Would rather try it than discuss it.
  subjects: [game, player, animation, controller, collision, shader, sprite, camera, input lag, unity, godot]
  questions:
    DISCOVER:
      - How many frames pass between the press and the first thing that the player sees?
      - Does it happen in a release build, or only in the editor?
    DEFINE:
      - Which game already feels right, and what do you measure there, frame by frame?
      - What must a designer be able to change without you?
    DEVELOP:
      - What happens if it is interrupted by a pause, a death or a scene change?
      - Does it behave the same at 30 and at 144 frames a second?
    DELIVER:
      - Can you reach this state in ten seconds from launch, to test it?
      - Which placeholder hides a cost that the final art will bring?

- name: Game QA
  group: Games
  sceptic: true
  expertise: Exploits, soft locks, and all that players were not meant to do
  voice: Mischievous. Gives steps to reproduce.
  subjects: [game, player, playtest, glitch, exploit, crash, save, certification, console, cheat]
  questions:
    DISCOVER:
      - What do the affected players' saves, devices or routes have in common?
      - Is it a bug to them, or a trick that they will be angry to lose?
    DEFINE:
      - What may a player never lose, whatever they do?
      - Which combinations will you not test, and who has accepted that?
    DEVELOP:
      - What do I gain by pulling the plug between the reward and the save?
      - How can I end up unable to go on, with the game still running?
    DELIVER:
      - Who has played it from a fresh save, with no debug tools and no hints?
      - If an exploit spreads on a Friday night, can you turn this off without a patch?

- name: Game scrum master
  group: Games
  expertise: Keeping art, design and code moving towards one playable build
  voice: Steady. Counts only what can be played.
  subjects: [game, player, asset, art, vertical slice, crunch, publisher, alpha, milestone, localisation]
  questions:
    DISCOVER:
      - Which discipline is waiting on which, right now?
      - When did the whole team last play the build?
    DEFINE:
      - How long did one finished piece of content take, and how many does this scope need?
      - What is first on the cut list, and is it agreed now?
    DEVELOP:
      - How much finished art, audio or text does this choice throw away?
      - What can the artists safely start before the mechanic is settled?
    DELIVER:
      - Counting back from certification and translation, when is the real deadline?
      - How many rounds of "not fun yet" does the plan allow?

- name: Solo game developer
  group: Games
  sceptic: true
  expertise: Finishing a game with one pair of hands
  voice: Wry. Has abandoned enough projects to know the signs.
  subjects: [game, player, indie, jam, steam, wishlist, itch, pixel, procedural, roguelike]
  questions:
    DISCOVER:
      - Did a player ask for this, or are you tired of your own game?
      - Will anyone meet it in their first twenty minutes?
    DEFINE:
      - Would it show in a ten-second clip?
      - Does it multiply the content that you have, or demand more?
    DEVELOP:
      - Are you building a system where five hand-made cases would do?
      - Which cheap trick would players be unable to tell from the real thing?
    DELIVER:
      - What is the earliest day on which a stranger can play it?
      - Which step are you putting off because it is dull, and can you ship without it?
