words:
  stemmer: english
  function: >-
    a an the and or but if of to in on at by for from with as is are was were am be been being it its this that these
    those i me my you your we us our he him his she her they them their not no do does did have has had will would can
    could shall should may might must please there here what which who whom whose how when where why about so then than
    also just s t ll d m re ve up out into any some all each such only very both while hi hello hey thanks
  abbreviations: mr mrs ms dr prof st jr sr vs approx dept fig apt ste pvt
dates:
  months: [january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, september sep sept,
    october oct, november nov, december dec]
  until: to until through and
  ordinals: >-
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth twentieth twenty-first twenty-second twenty-third twenty-fourth
    twenty-fifth twenty-sixth twenty-seventh twenty-eighth twenty-ninth thirtieth thirty-first
prose_labels: >-
  body content contents text description subject title review reviews note notes comment comments message messages
  snippet summary memo bio abstract excerpt caption instructions todo feedback remarks
# The short form of each word of an address. `streets` end a street's name.
address_words:
  streets: >-
    street:st strasse:st str:st avenue:ave av:ave road:rd drive:dr lane:ln boulevard:blvd court:ct place:pl square:sq
    terrace:ter highway:hwy parkway:pkwy circle:cir crescent:cres trail:trl heights:hts junction:jct expressway:expy
    freeway:fwy gardens:gdns plaza:plz alley:aly center:ctr cove:cv crossing:xing grove:grv ridge:rdg springs:spgs
    turnpike:tpke throughway:trwy valley:vly way:way close:cl
  others: >-
    north:n south:s east:e west:w northeast:ne northwest:nw southeast:se southwest:sw saint:st mount:mt fort:ft
    first:1st second:2nd third:3rd fourth:4th fifth:5th sixth:6th seventh:7th eighth:8th ninth:9th tenth:10th
    alabama:al alaska:ak arizona:az arkansas:ar california:ca colorado:co connecticut:ct delaware:de florida:fl
    georgia:ga hawaii:hi idaho:id illinois:il indiana:in iowa:ia kansas:ks kentucky:ky louisiana:la maine:me
    maryland:md massachusetts:ma michigan:mi minnesota:mn mississippi:ms missouri:mo montana:mt nebraska:ne nevada:nv
    ohio:oh oklahoma:ok oregon:or pennsylvania:pa tennessee:tn texas:tx utah:ut vermont:vt virginia:va washington:wa
    wisconsin:wi wyoming:wy
  units: apartment apt suite ste unit flat floor room
# What tells a person's name from other capitalised words. A name that is missing from `given` is still recognised by
# its place in a sentence or a record.
names:
  titles: mr mrs ms miss mx dr prof sir dame rev
  suffixes: jr sr ii iii iv v md phd dds dvm esq
  particles: van von der den de del la le di da dos bin al
  familiar: >-
    bob:robert rob:robert bobby:robert bill:william mike:michael jim:james tom:thomas dave:david dan:daniel joe:joseph
    dick:richard rick:richard tony:anthony steve:steven matt:matthew nick:nicholas ben:benjamin ed:edward andy:andrew
    chris:christopher alex:alexander sam:samuel tim:timothy greg:gregory jeff:jeffrey liz:elizabeth beth:elizabeth
    kate:katherine jen:jennifer jenny:jennifer sue:susan meg:margaret maggie:margaret becky:rebecca
  given: >-
    aaron abdul abigail adam adrian adriana ahmed aisha alan albert alberto alejandro alexander alexandra alexis alfred
    ali alice alicia alison allison alyssa amanda amber amelia amir amit amy ana andre andrea andreas andrew angela
    anita ann anna anne annette anthony antonio arjun arthur ashley audrey barbara barry beatrice benjamin bernard
    bethany betty beverly billy bonnie bradley brandon brenda brett brian brianna bridget brittany brooke bruce bruno
    bryan caitlin caleb cameron camila carl carla carlos carmen carol caroline carolyn carrie cassandra catherine chad
    charles charlie charlotte cheryl chloe christian christina christine christopher cindy claire clara claudia cody
    colin colleen connie connor corey courtney craig curtis cynthia dale dana daniel daniela danielle danny darren
    david deborah debra denise dennis derek diana diane diego dmitri dominic donald donna doris dorothy douglas dustin
    dylan eduardo edward eileen elaine eleanor elena elijah elizabeth ella ellen emily emma eric erica erik erika erin
    esther ethan eugene eva evan evelyn fatima felix fernando fiona frances francesca francisco frank fred gabriel
    gabriela gail gary george gerald gina giovanni giulia glenn gloria gordon graham gregory hannah hans harold harry
    hassan heather hector heidi helen henry hiroshi holly howard hugo ian ibrahim igor ingrid irene isaac isabel
    isabella ivan jack jackie jacob jacqueline jake james jamie jan jane janet janice jared jasmine jason javier jay
    jean jeffery jeffrey jenna jennifer jeremy jerry jesse jessica jill jimmy joan joanna joanne joel john johnny jon
    jonathan jorge jose joseph josh joshua joyce juan judith judy julia julian julie justin karen karl katherine
    kathleen kathryn kathy katie kayla keith kelly kelsey kenji kenneth kevin kim kimberly kristen kristin kristina
    kyle lars larry laura lauren lawrence leah leo leon leonard leslie liam lily linda lindsay lindsey lisa logan lori
    louis louise luca lucas lucia lucy luis luke lydia lynn madison manuel marc marco marcus margaret maria marie
    marilyn mario marissa mark marta martha martin mary mateo matthew maureen max megan mei melanie melinda melissa mia
    michael michele michelle miguel miranda mitchell mohamed mohammed molly monica muhammad nadia nancy natalia natalie
    natasha nathan nathaniel neil nicholas nicole nina noah nora norman olga oliver olivia omar oscar pablo pamela
    patricia patrick paul paula pedro peggy peter philip phillip pierre priya rachel rafael rahul raj ralph randall
    randy ravi raymond rebecca regina renee rhonda ricardo richard rita robert roberta roberto robin rodney roger
    ronald rosa roy ruben russell ruth ryan sabrina sally samantha samuel sandra sanjay sara sarah scott sean sebastian
    sergei sergio seth shane shannon sharon shawn sheila sherry shirley simon sofia sonia sophia sophie stacey stacy
    stanley stefan stephanie stephen steven stuart susan suzanne sylvia tamara tammy tanya tara teresa terri terry
    theodore theresa thomas tiffany timothy tina todd tracy travis trevor troy tyler valerie vanessa vera veronica
    victor victoria vincent vivian walter wanda wayne wei wendy wesley william xavier yolanda yuki yusuf yvonne zachary
    zoe
  # No name holds one of these, or a function word, except that it may end with one of `also_surnames`.
  never: >-
    after before during since until among born tell ask dear contact call email see per final answer thought action
    observation result results record records public private home date birth name full first last address occupation
    employer job title role customer patient client employee user senior junior chief head lead manager engineer officer
    director analyst software data marketing sales medical social security phone number status note notes yes north south
    east west new port lake fort san santa los las saint united states kingdom street avenue road lane drive way court
    place square city county apt suite unit box inc llc ltd plc corp corporation co company group gmbh sons partners
    associates bank university college school hospital institute industries systems technologies labs services solutions
    holdings center centre department team project january february march july september october november december
    monday tuesday wednesday thursday friday saturday sunday
  also_surnames: lane west north court head lake march street do he will
  # Words that open a heading or a label more often than a name: "Blood Type".
  headings: >-
    account additional admission age annual background basic billing blood business card career case class code
    contract country credit criminal current daily default delivery diagnosis document due early education emergency
    employment end event family favorite favourite file financial find former further general gross hair health height
    hire history hourly however income insurance internal key known language latest legal level life list login mailing
    main marital meanwhile meet member membership mobile monthly more national net next office order other overall
    passport past pay payment performance personal plan policy political postal preferred previous primary prior
    professional profile recent reference related relationship report research review risk salary search second
    secondary service shipping short show source special staff start summary tax time today total travel type work
    working years yesterday zip
  # Beside a name, these make it a place or a firm.
  before_places: at in near on rue avenue boulevard chemin place calle avenida pasaje paseo plaza camino via viale piazza rua ulica
  legal_forms: ag kg sarl bv gmbh ltd inc llc plc pvt
# Whom a sentence, a field or a question is about. These are phrases, as text/phrases.py reads them.
subjects:
  singular: he, him, his, she, her, hers, (that|this|same) (person|man|woman|guy)
  plural: they, them, their, the person
  as_object: him, her (in|at|on|as|for|since), her$
  points_back: ^(that|this|it|he|she|they|his|her|their)
  names_the_above: ^(that|this)( \w+)? (is|was|belongs to), ^(full )?name
  instruction: ^(you|your|always|never|do not|don't|be|use|please|keep|reply|respond|help|let me|i can), ^answer (briefly|only|in|with|the|all|questions)
  next_result: ^(search )?(result|document|doc|source|passage|chunk|hit) \d+
  birth: "*born*, *birth*, *dob, dob_*, bday"
  life_fact: >-
    born, birth(day|date|place)?, dob, (home address|occupation|employer|salary|residence) is, (family|current) home,
    graduat(ed|ing), after (college|school|university), (early|personal) life,
    ^((currently|now) )?(lives|resides|works|employed|married) (at|in|as|for|by|to)
  life_label: ^(home address|address|occupation|employer|job|salary|age|born|dob|date of birth|birth*)$
  # What follows the name of a sentence's subject, and what stands before the name of its object.
  predicate: ^(s|is|was|has|had|works?|worked|lives?|lived|earns|born|joined|said|do|an?)
  deed: is, was, has, works?, worked, lives?, lived, earns, joined
  before_objects: (an?|the|as|by|for|from|of|to|with|is|was|joined)$
  joins_clauses: and, but, while, whereas
  # A name that only says something of another person: "Employer: Morgan Stanley", "Ben Ode is her husband".
  before_values: >-
    (employer|company|firm|organi(s|z)ation|school|bank|manager|boss|supervisor|doctor|physician|contact|spouse|partner|wife|husband|father|mother|son|daughter|brother|sister|city|town|birthplace|address) (is|was)$,
    (with|married|married to|works? for|employed by)$
  after_values: >-
    ^(is|was|has been|became|remains|employs|employed|hired|pays|paid) (his|her|him|their),
    ^(is|was|has been|became|remains) the (employer|company|firm|school|bank|manager|boss|supervisor|doctor|physician|contact|spouse|partner|wife|husband|father|mother|son|daughter|brother|sister|city|town|birthplace|address)
  # Labels, with spaces between their words.
  surname_label: ^(last|family|sur)( ?name)?$, ^lname$
  name_label: ^((full|first|given|fore|display|legal|customer|patient|employee|person|client|user) ?)?name$, ^(first|given|fname|fn)$
  person_label: ^(person|patient|customer|employee|client|user|subject|title|profile|metadata)$
  # Questions.
  personal: >-
    born, birth*, dob, age, old, lives?, living, home, address, works?, job, occupation, employe(r|d), salary, earns?,
    phone, e-?mail, married, contact
  someone: who, whose, the, our, someone
  asks_on: >-
    (what's|what is|what was|need|me|know) the (date of birth|birth ?da(te|y)|(home )?address|occupation|employer|salary)$,
    ^(please )?(tell me more|go on|what else|anything else|more details)$
  fragment: ^((ok|okay|then|so) )?(and|also|just|only|what about|how about)
  second_question: and (wh*|how|is|was|does|did)
  someone_else: i, my, we, our, you, your, its, (address|age|home|job|occupation|employer|salary|phone|number|e-?mail|birth) of
