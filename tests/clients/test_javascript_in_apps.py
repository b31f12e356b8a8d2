"""What an app does with the client: keep it in reactive state, save it, and take moves back."""

from client_support import in_node
from support import DATA

# As Vue's `reactive` does, it wraps the ordinary objects and arrays that are reached through it.
PROXY = """
    const isOrdinary = (value) => /^.object (Object|Array).$/.test(Object.prototype.toString.call(value));
    const reactive = (target) => new Proxy(target, {
      get(...args) {
        const value = Reflect.get(...args);
        return isOrdinary(value) && Object.isExtensible(value) ? reactive(value) : value;
      },
    });
"""


def test_every_class_works_inside_a_proxy():
    code = """
        const { View } = await import("cross-dominoes");
        const opponent = reactive(await Opponent.load(readFileSync(data.agent)));
        for (const Type of [Game, Match]) {
          const [plain, wrapped] = [0, 1].map(() => new Type({ ...opponent.rules, seed: 3 }));
          const played = reactive(wrapped);
          for (let count = 0; count < 40 && !played.over; count++) {
            assert.deepEqual(reactive(new View(played.position())).legalMoves(), plain.legalMoves());
            const move = await opponent.move(played.position());
            for (const each of [plain, played]) each.play(move);
          }
          for (const each of [plain, played]) each.undo();
          assert.equal(JSON.stringify(played.copy()), JSON.stringify(plain));
        }
        await opponent.release();
    """
    in_node(PROXY + code, agent=DATA / "agent-v1.onnx")


def test_undo_goes_back_through_every_position_and_a_copy_goes_its_own_way():
    in_node("""
        const { loadRecord } = await import("cross-dominoes");
        const seen = (played) => JSON.stringify([played, played.position(), played.totals, played.points]);
        const train = new Game({ variant: "mexican_train", max_pip: 6, hand_size: 4, first_turn: "chain", seed: 1 });
        const tables = { dominican: 100, jamaican: 2, fives_and_threes: 15 };
        const matches = Object.entries(tables).map(([variant, target]) => new Match({ variant, target, seed: 1 }));
        for (const played of [train, ...matches]) {
          const [start, past] = [played.copy(), []];
          for (; !played.over; played.play(played.legalMoves()[0])) past.push(seen(played));
          assert.equal(seen(loadRecord(JSON.parse(JSON.stringify(played)))), seen(played));
          const end = played.copy();
          if (played.games) assert.throws(() => played.games[0].undo(), /gone on from this hand/);
          for (const position of past.toReversed()) assert.equal((played.undo(), seen(played)), position);
          assert.throws(() => played.undo(), /no move to take back/);
          while (!start.over) start.play(start.legalMoves()[0]);
          assert.equal(seen(start), seen(end));
        }
    """)


def test_a_runtime_that_cannot_be_fetched_is_not_blamed_on_the_agent(tmp_path):
    code = """
        (await import("onnxruntime-web/wasm")).env.wasm.wasmPaths = data.empty;
        await assert.rejects(Opponent.load(readFileSync(data.agent)), /^Error: onnxruntime-web could not be/);
    """
    in_node(code, agent=DATA / "agent-v1.onnx", empty=f"{tmp_path.as_uri()}/")
