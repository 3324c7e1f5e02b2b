//! The moves that a story is made of. Each returns None if a crash has ended the story.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::clients::Request;
use crate::tenant::{AGENT, PROJECTS};
use crate::world::World;

const PROJECT: &str = PROJECTS[0];

pub struct Stage<'a, 'runtime> {
    pub world: &'a mut World<'runtime>,
    pub has_crashed: bool,
    fatal_write: Option<usize>,
    comes_back: bool,
    earlier_writes: usize,
}

impl<'a, 'runtime> Stage<'a, 'runtime> {
    pub fn new(
        world: &'a mut World<'runtime>,
        fatal_write: Option<usize>,
        comes_back: bool,
    ) -> Self {
        Self { world, has_crashed: false, fatal_write, comes_back, earlier_writes: 0 }
    }

    /// Writes count from here on. What came before has only set the scene.
    pub fn begin(&mut self) {
        self.earlier_writes = self.world.database.writes;
        self.world.fatal_write = self.fatal_write.map(|write| self.earlier_writes + write);
    }

    pub fn writes(&self) -> usize {
        self.world.database.writes - self.earlier_writes
    }

    /// Returns the call's number.
    pub fn submit(&mut self, body: Value) -> Option<usize> {
        let create = self.world.clients.submit(PROJECT, body);
        self.ask(create.clone()).and(create.call)
    }

    pub fn id(&self, call: usize) -> Uuid {
        self.world.clients.calls[call].id
    }

    pub fn act(&mut self, who: &'static str, action: &str, call: usize, body: Value) -> Option<()> {
        let path = format!("approvals/{}/{action}", self.id(call));
        let request = Request::by(who, PROJECT, "POST", &path, body);
        self.ask(Request { call: Some(call), ..request }).map(drop)
    }

    pub fn send(
        &mut self,
        who: &'static str,
        method: &'static str,
        path: &str,
        body: Value,
    ) -> Option<Value> {
        self.ask(Request::by(who, PROJECT, method, path, body))
    }

    pub fn read(&mut self, call: usize) -> Option<Value> {
        self.send(AGENT, "GET", &format!("approvals/{}", self.id(call)), json!({}))
    }

    /// Lets time pass, and the consumers take the messages that are then due.
    pub fn wait_s(&mut self, seconds: i64) -> Option<()> {
        self.world.let_pass(seconds * 1000);
        while self.world.consume_next() {
            self.survive()?;
        }
        Some(())
    }

    pub fn sweep(&mut self) -> Option<()> {
        self.world.sweep();
        self.survive()?;
        self.wait_s(0)
    }

    fn ask(&mut self, request: Request) -> Option<Value> {
        self.world.let_pass(1);
        self.world.send(request.clone());
        let had_crashed = self.has_crashed;
        self.survive()?;
        let is_repeat = self.has_crashed && !had_crashed;
        let exchange = match is_repeat {
            true => self.world.exchange(request),
            false => self.world.clients.history.last().unwrap(),
        };
        // A repeat may be told that it has been done already.
        let is_done = exchange.status < 300 || (is_repeat && exchange.status == 409);
        assert!(is_done, "{}: {}", exchange.request, exchange.reply);
        Some(exchange.reply.clone())
    }

    /// Finishes the work in hand, or dies over it.
    fn survive(&mut self) -> Option<()> {
        self.world.finish_tasks();
        if self.world.is_dead() {
            (self.has_crashed, self.world.fatal_write) = (true, None);
            self.world.restart();
            self.comes_back.then_some(())?;
            // As a server does when it starts.
            self.world.sweep();
            self.world.finish_tasks();
        }
        Some(())
    }
}
